// The engine calls a function named after each extension as it starts. This one has nothing to register.
void ProwlCore(void);
void ProwlCore(void) {}
