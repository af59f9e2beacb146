-- Prowl: navigation meshes, paths, crowds, fog of war and behaviours.
-- prowl.love and prowl.testing need a host, and are required by those names.
local core = require "prowl.core"

---@class prowl
---@field version string
---@field math prowl.math
local prowl = {
  version = core.version,
  math = core.math,
  behaviour = require "prowl.behaviour",
  crowd = require "prowl.crowd",
  fog = require "prowl.fog",
  grid = require "prowl.grid",
  hide_and_seek = require "prowl.hide_and_seek",
  ldtk = require "prowl.ldtk",
  mod = require "prowl.mod",
  reveal = require "prowl.reveal",
  svg = require "prowl.svg",
  tiled = require "prowl.tiled",
  world = require "prowl.world",
  zone = require "prowl.zone",
}

return prowl
