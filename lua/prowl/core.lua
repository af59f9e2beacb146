-- Finds the native module. Defold links it in as a global, and refuses to build a file that requires it by name.
local core = rawget(_G, "prowl_core")
if core then return core end

local found, module = pcall(require, "prowl_core")
if found then return module end
error("Prowl's native module, prowl_core, was not found on package.cpath or could not be loaded:\n" .. module, 0)
