-- Finds the native modules that only some games need. Defold links one in as a global, and refuses to build a file
-- that requires it by name.
require "prowl.core"

local import = {}

local MISSING = {
  prowl_import = "this needs the module prowl_import, which is the part 'import'. Put it beside prowl_core, or ship "
    .. "what zone:save writes",
  prowl_bake = "baking needs the optional module prowl_bake. Install Recast (librecast-dev on Debian and Ubuntu), "
    .. "run 'make bake' in Prowl's folder, and put prowl_bake beside prowl_core. Or bake on another machine, and ship "
    .. "what zone:save writes",
}

---@param name? "prowl_import"|"prowl_bake" by default the first
---@return any module
---@return string? message
function import.find(name)
  name = name or "prowl_import"
  local module = package.loaded[name] or rawget(_G, name)
  if module then return module end
  local found, result = pcall(require, name)
  if found then return result end
  if tostring(result):find "not enough memory$" then error(result, 0) end
  if tostring(result):find(("'%s' not found"):format(name), 1, true) then return nil, MISSING[name] end
  return nil, ("%s. It was found, but not loaded: %s"):format(MISSING[name], tostring(result))
end

return import
