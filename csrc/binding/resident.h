// Keeps a module in memory until the process ends. Lua unloads its modules as it closes, while finalizers may still
// call them, and it does not finalize what they make, whose threads would run on in unmapped code.
// Include this before any other header.
#ifndef PROWL_BINDING_RESIDENT_H
#define PROWL_BINDING_RESIDENT_H

#if defined(_WIN32)

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

static inline void prowl_stay_loaded(void) {
    static const WCHAR ANCHOR = 0;
    HMODULE module = NULL;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN, &ANCHOR, &module);
}

#elif defined(__linux__) || defined(__APPLE__) || defined(__FreeBSD__)

#ifndef _GNU_SOURCE
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)
#endif
#include <dlfcn.h>

// A host that links Prowl statically need not link the dynamic loader.
#ifdef __linux__
#pragma weak dladdr
#pragma weak dlopen
#endif

static inline void prowl_stay_loaded(void) {
    static const char ANCHOR = 0;
    int (*volatile find)(const void *, Dl_info *) = dladdr;
    Dl_info module;
    if (find && find(&ANCHOR, &module)) (void)dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

#else

static inline void prowl_stay_loaded(void) {}

#endif

#endif
