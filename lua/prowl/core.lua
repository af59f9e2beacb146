-- Finds the native module. Defold links it in as a global, and refuses to build a file that requires it by name.
local core = rawget(_G, "prowl_core")
if not core then
  local found, result = pcall(require, "prowl_core")
  if not found then
    error("Prowl's native module, prowl_core, was not found on package.cpath or could not be loaded:\n" .. result, 0)
  end
  core = result
end

-- A fog needs every other part but crowds.
if not (core.parts.fog and core.parts.crowd) then require "prowl.missing"(core) end
return core
