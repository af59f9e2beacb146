-- Teaches `require` that prowl, prowl.* and the native modules are in this folder, and then gives one module.
-- Each Lua state runs it for itself, so it works in a love.thread too. `filesystem` is love.filesystem, or nil where
-- the folder is an ordinary one outside LÖVE's view, as when a game's specs run under LuaJIT.
-- luacheck: read globals jit package.loaders
local folder, filesystem, module, required_as = ...

local NATIVE = { prowl_core = true, prowl_import = true, prowl_bake = true }
local COPIES = "prowl-native"

---The system cannot load a library from inside an archive, so it gets a copy in the save folder. The copy is named
---after its content and compared with it, so neither another version's nor a damaged one is loaded.
---@param path string
---@param file string
---@return string? copy its path in the save folder
---@return string? message
local function copy_out(path, file)
  local bytes, message = filesystem.read(path)
  if not bytes then return nil, message end
  local data = require "love.data"
  local is_before_12 = rawget(_G, "love")._version_major < 12 -- which wants the kind of result first
  local hash = is_before_12 and data.hash("sha1", bytes) or data.hash("string", "sha1", bytes)
  local digest = data.encode("string", "hex", hash):sub(1, 16)
  local copy = ("%s/%s-%s"):format(COPIES, digest, file)
  if filesystem.read(copy) == bytes then return copy end

  filesystem.createDirectory(COPIES)
  for _, other in ipairs(filesystem.getDirectoryItems(COPIES)) do
    if other:find(file, 1, true) and other:sub(1, #digest) ~= digest then filesystem.remove(COPIES .. "/" .. other) end
  end
  -- Another thread may be doing the same, and writing over a library that it has loaded would crash the game.
  local draft, root = copy .. "." .. tostring({}):match "%x+$", filesystem.getSaveDirectory() .. "/"
  local written, failure = filesystem.write(draft, bytes)
  if written and not os.rename(root .. draft, root .. copy) then
    -- Windows renames neither over a file nor outside its code page, but it does protect a loaded library.
    filesystem.remove(draft)
    written, failure = filesystem.write(copy, bytes)
  end
  if filesystem.read(copy) == bytes then return copy end
  return nil,
    ("it could not be copied to the save folder (%s). Require Prowl in main.lua, not in conf.lua"):format(
      written and "is the disk full?" or failure
    )
end

---@param name string
---@param path string in the game or the save folder
---@return function? opener
---@return string? message
local function open_in_place(name, path)
  local opener, message = package.loadlib(filesystem.getRealDirectory(path) .. "/" .. path, "luaopen_" .. name)
  if opener or jit.os ~= "Windows" then return opener, message end
  -- Only LÖVE's own search for C modules can open a path outside Windows' code page.
  local before = filesystem.getCRequirePath()
  filesystem.setCRequirePath(path)
  for _, search in ipairs(package.loaders) do
    local found, result = false, nil
    if debug.getinfo(search, "S").what == "C" then
      found, result = pcall(search, name)
    end
    if found and type(result) == "function" then
      opener = result
      break
    end
  end
  filesystem.setCRequirePath(before)
  return opener, message
end

---@param name string
---@return function|string opener or why there is none
local function find_native(name)
  if not jit then return "\n\tthe modules in " .. folder .. "native need LuaJIT, and stock love.js cannot load them" end
  local platform = (jit.os .. "-" .. jit.arch):lower()
  local file = name .. (jit.os == "Windows" and ".dll" or ".so")
  local path = ("%snative/%s/%s"):format(folder, platform, file)
  local opener, message
  if not filesystem then
    opener, message = package.loadlib(path, "luaopen_" .. name)
    return opener or ("\n\t" .. message)
  end
  -- The search goes on, since a game may bring a build of its own, as it must on Android.
  if not filesystem.getInfo(path) then
    return ("\n\tthis package has no build for %s: no '%s'"):format(platform, path)
  end

  opener = open_in_place(name, path)
  if opener then return opener end
  local copy, failure = copy_out(path, file)
  if copy then
    opener, failure = open_in_place(name, copy)
  end
  return opener or error(("%s: %s"):format(path, failure), 0)
end

---@param name string
---@return function|string|nil
local function search(name)
  if NATIVE[name] then return find_native(name) end
  if name ~= "prowl" and name:sub(1, 6) ~= "prowl." then return nil end
  local path = folder .. "lua/" .. name:gsub("%.", "/") .. ".lua"
  if filesystem and not filesystem.getInfo(path) then return ("\n\tno '%s' in the game"):format(path) end
  local chunk, message = (filesystem and filesystem.load or loadfile)(path)
  return chunk or ("\n\t" .. message)
end

-- It comes after package.preload, and before any other Prowl on the machine.
if not package.loaded["prowl.loader"] then
  package.loaded["prowl.loader"] = search
  table.insert(package.loaders, 2, search)
end

if required_as ~= module then return require(module) end
-- The folder is called prowl and lies on the require path, so `require` is already at work on this very name.
local chunk = search(module)
assert(type(chunk) == "function", chunk)
return chunk(module)
