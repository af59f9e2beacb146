-- Prowl: navigation meshes, paths, crowds, fog of war and behaviours. Each part is loaded at its first use.
-- prowl.love and prowl.testing need a host, and are required by those names.
local core = require "prowl.core"

-- The names are written out, since Defold bundles only the modules that it sees required.
local PARTS = {
  behaviour = function() return require "prowl.behaviour" end,
  crowd = function() return require "prowl.crowd" end,
  fog = function() return require "prowl.fog" end,
  grid = function() return require "prowl.grid" end,
  hide_and_seek = function() return require "prowl.hide_and_seek" end,
  ldtk = function() return require "prowl.import.ldtk" end,
  level = function() return require "prowl.import.level" end,
  mod = function() return require "prowl.mod" end,
  reveal = function() return require "prowl.reveal" end,
  svg = function() return require "prowl.svg" end,
  tiled = function() return require "prowl.import.tiled" end,
  world = function() return require "prowl.world" end,
  zone = function() return require "prowl.zone" end,
}

---@param prowl table
---@param name any
---@return table?
local function load_part(prowl, name)
  if name == "behavior" then error("prowl.behavior is spelled prowl.behaviour", 2) end
  if PARTS[name] then prowl[name] = PARTS[name]() end
  return rawget(prowl, name)
end

---@class prowl
---@field version string
---@field math prowl.math
local prowl = setmetatable({ version = core.version, math = core.math }, { __index = load_part, parts = PARTS })

return prowl
