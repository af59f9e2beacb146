-- Reading and writing whole files wherever Prowl runs: love.filesystem in LÖVE, resources and then io in Defold, and
-- io elsewhere. However a write ends, `read` gives either the old content or the new, whole.
local files = {}

local MAX_BYTES = 2 ^ 29
local CHUNK_BYTES = 2 ^ 20
local TOO_LARGE = "larger than the limit of 512 MB"

-- What a write leaves beside the file if it is cut short: the new content, the old content set aside, and a mark that
-- the new content is whole and was being copied over the file.
local NEW, OLD, COPYING = ".prowl-new", ".prowl-old", ".prowl-copying"

---@class prowl.files.Store
---@field read fun(path: string): string?, string?
---@field write fun(path: string, bytes: string): boolean?, string?
---@field remove fun(path: string)
---@field rename fun(from: string, to: string): boolean?, string?
---@field is_file fun(path: string): boolean
---@field may_copy? boolean whether renaming can fail where writing works

---The system's messages start with the path that it was given, which may be a temporary one.
---@param message any
---@param path string
---@return string
local function cause(message, path)
  message = tostring(message)
  return message:sub(1, #path + 2) == path .. ": " and message:sub(#path + 3) or message
end

---A pipe has no size, and is found too large only by reading it.
---@param file file*
---@return boolean
local function is_too_large(file)
  local place = file:seek()
  local size = place and file:seek "end"
  if size then file:seek("set", place) end
  return (size or 0) > MAX_BYTES
end

---@type prowl.files.Store
local plain = {
  read = function(path)
    local file, message = io.open(path, "rb")
    if not file then return nil, cause(message, path) end
    local chunks, size = {}, 0
    while size <= MAX_BYTES do
      local chunk, failure = file:read(CHUNK_BYTES)
      if not chunk then
        file:close()
        if failure then return nil, failure end
        return table.concat(chunks)
      end
      chunks[#chunks + 1], size = chunk, size + #chunk
      if size == CHUNK_BYTES and is_too_large(file) then break end
    end
    file:close()
    return nil, TOO_LARGE
  end,

  write = function(path, bytes)
    local file, message = io.open(path, "wb")
    if not file then return nil, cause(message, path) end
    local written, write_failure = file:write(bytes)
    local closed, close_failure = file:close() -- a full disk may show only here
    if written and closed then return true end
    return nil, write_failure or close_failure
  end,

  remove = function(path) os.remove(path) end,

  rename = function(from, to)
    local renamed, message = os.rename(from, to)
    return renamed, message and cause(message, from)
  end,

  is_file = function(path)
    local file = io.open(path, "rb")
    if not file then return false end
    local _, failure = file:read(1) -- a folder opens, but cannot be read
    file:close()
    return failure == nil
  end,
}

---@param filesystem table love.filesystem
---@return prowl.files.Store
local function love_store(filesystem)
  return {
    -- os.rename cannot name a save folder outside Windows' code page.
    may_copy = true,
    read = function(path)
      local info = filesystem.getInfo(path, "file")
      if info and (info.size or 0) > MAX_BYTES then return nil, TOO_LARGE end
      local bytes, message = filesystem.read(path)
      if bytes then return bytes end
      return nil, tostring(message) .. " (LÖVE reads from the game's folder and its save folder)"
    end,
    write = function(path, bytes)
      local folder = path:match "^(.+)/"
      if folder then filesystem.createDirectory(folder) end
      local written, message = filesystem.write(path, bytes)
      if not written then return nil, tostring(message) .. " (LÖVE writes to its save folder)" end
      if filesystem.read(path) ~= bytes then return nil, "not all of it was written; is the disk full?" end
      return true
    end,
    remove = function(path) filesystem.remove(path) end,
    rename = function(from, to)
      local folder = filesystem.getSaveDirectory() .. "/"
      return plain.rename(folder .. from, folder .. to)
    end,
    is_file = function(path) return filesystem.getInfo(path, "file") ~= nil end,
  }
end

---@return prowl.files.Store
local function current_store()
  local love = rawget(_G, "love")
  return type(love) == "table" and love.filesystem and love_store(love.filesystem) or plain
end

---Takes out "." and "folder/..", which neither LÖVE nor Defold understands.
---@param path string
---@return string
function files.simplify(path)
  local parts = {}
  for part in path:gmatch "[^/]+" do
    if part == ".." and #parts > 0 and parts[#parts] ~= ".." then
      parts[#parts] = nil
    elseif part ~= "." then
      parts[#parts + 1] = part
    end
  end
  return path:match "^/*" .. table.concat(parts, "/")
end

local simplify = files.simplify

---@param path string
---@return string?
local function read_resource(path)
  local sys = rawget(_G, "sys")
  if type(sys) ~= "table" or not sys.load_resource then return nil end
  local found, bytes = pcall(sys.load_resource, "/" .. simplify(path):gsub("^/+", ""))
  return found and bytes or nil
end

---@param path string
---@return string? message
local function refuse_name(path)
  if path == "" then return "the file's name is empty" end
  if path:find("\0", 1, true) then return "the file's name holds a zero byte; to read a file's content, use decode" end
end

---@param path string
---@return string? bytes
---@return string? message which starts with the path
function files.read(path)
  local refusal = refuse_name(path)
  if refusal then return nil, refusal end
  local resource = read_resource(path)
  if resource then return resource end

  local store = current_store()
  local name = store == plain and path or simplify(path)
  if store.may_copy and store.is_file(name .. COPYING) and store.is_file(name .. NEW) then name = name .. NEW end
  local bytes, message = store.read(name)
  if not bytes and not store.is_file(name) then bytes = store.read(name .. OLD) end
  if bytes then return bytes end
  return nil, ("%s: %s"):format(path:sub(1, 300), message)
end

---Copies the whole new content over the file. Until that is done, `read` goes to the new content.
---@param store prowl.files.Store
---@param path string
---@param bytes string
---@return boolean?, string?
local function copy_into_place(store, path, bytes)
  local done, message = store.write(path .. COPYING, "")
  if not done then return nil, message end
  done, message = store.write(path, bytes)
  if done then store.remove(path .. COPYING) end
  return done, message
end

---@param store prowl.files.Store
---@param path string
---@return boolean?, string?
local function rename_into_place(store, path)
  local done, message = store.rename(path .. NEW, path)
  if not done and store.is_file(path) then -- Windows does not rename over a file
    store.remove(path .. OLD)
    if not store.rename(path, path .. OLD) then return nil, message end
    done, message = store.rename(path .. NEW, path)
    if not done then store.rename(path .. OLD, path) end
  end
  if done then store.remove(path .. OLD) end
  return done, message
end

---@param store prowl.files.Store
---@param path string
---@param bytes string
---@return boolean?, string?
local function replace(store, path, bytes)
  local done, message
  if store.may_copy and store.is_file(path .. COPYING) then -- the last write's new content is the only whole one
    local whole = store.read(path .. NEW)
    if whole then
      done, message = copy_into_place(store, path, whole)
      if not done then return nil, message end
    end
    store.remove(path .. COPYING)
  end

  done, message = store.write(path .. NEW, bytes)
  if done then
    done, message = rename_into_place(store, path)
    if not done and store.may_copy then
      done, message = copy_into_place(store, path, bytes)
      if not done and store.is_file(path .. COPYING) and store.is_file(path) then return nil, message end
      store.remove(path .. COPYING)
    end
  end
  store.remove(path .. NEW)
  return done, message
end

---@param path string
---@param bytes string
---@return true? done
---@return string? message which starts with the path
function files.write(path, bytes)
  local refusal = refuse_name(path)
  if refusal then return nil, refusal end
  local store = current_store()
  local done, message = replace(store, store == plain and path or simplify(path), bytes)
  if done then return true end
  return nil, ("%s: cannot be written: %s"):format(path:sub(1, 300), message)
end

---The path of a file that another file names. Either may use Windows' backslashes.
---@param path string the file that names it
---@param name string relative to that file's folder, or absolute
---@return string
function files.beside(path, name)
  name = name:gsub("\\", "/")
  if name:find "^/" or name:find "^%a:/" then return name end
  local joined = (path:match "^.*[/\\]" or "") .. name
  -- io follows ".." itself, and rightly so through a symbolic link.
  return current_store() == plain and joined or simplify((joined:gsub("\\", "/")))
end

return files
