-- Finds the native modules that only some games need, and brings them files. Defold links a module in as a global, and
-- refuses to build a file that requires it by name.
require "prowl.core"
local check = require "prowl.check"
local files = require "prowl.files"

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

-- Each file that a glTF names costs another reading of the glTF.
local MAX_SIDE_FILES = 256

---@param list any
---@return any
local function copy(list)
  if type(list) ~= "table" then return list end
  local result = {}
  for key, value in pairs(list) do
    result[key] = value
  end
  return result
end

---Has a native reader read a file, and fetches the files beside it that the reader asks for.
---It is called straight from the public function `name`, and not as a tail call.
---@param name string
---@param reader fun(bytes: string, options: any): any, string?, string?
---@param path string
---@param options any
---@return any result
---@return string? message
function import.read_with(name, reader, path, options)
  local bytes, unread = files.read(path)
  options = copy(options == nil and {} or options)
  for _ = 0, MAX_SIDE_FILES do
    -- Wrong options raise even where the file is missing.
    local ok, result, message, wanted = pcall(reader, bytes or "", options)
    if not ok then
      local complaint = type(result) == "string"
        and (result:match "prowl%.zone%.[%a_]+: (.*)$" or result:match "bake:add: (.*)$")
      if complaint then check.fail(name, complaint, 1) end
      error(result, 0)
    end
    if not bytes then return nil, unread end
    if result then return result end
    if not wanted then return nil, path .. ": " .. message end
    local content, missing = files.read(files.beside(path, wanted))
    if not content then return nil, ("%s: %s: %s"):format(path, message, missing) end
    options.files = copy(options.files or {})
    options.files[wanted] = content
  end
  return nil, ("%s: it names more than the limit of %d other files; export it as GLB"):format(path, MAX_SIDE_FILES)
end

return import
