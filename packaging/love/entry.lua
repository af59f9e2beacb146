-- Gives one of Prowl's modules, wherever in the game this folder lies.
local required_as = ...

-- The file's own name holds under any require path. Stripped bytecode has none, and goes by the name it was asked for.
local module = "PUBLIC_MODULE"
local folder = debug.getinfo(1, "S").source:match "^@(.-)[^/\\]*$"
if not folder then
  folder = required_as:gsub("%.", "/"):gsub("/init$", "") .. "/"
  if module ~= "prowl" then folder = folder:gsub("[^/]*/$", "") end
end

local love = rawget(_G, "love")
local filesystem = love and love.filesystem and love.filesystem.getInfo(folder .. "loader.lua") and love.filesystem
local loader = assert((filesystem and filesystem.load or loadfile)(folder .. "loader.lua"))

---@module "lua.PUBLIC_MODULE"
local result = loader(folder, filesystem, module, required_as)
return result
