---@meta
-- The parts that `require "prowl"` loads at their first use.

---@class prowl
local prowl = {
  behaviour = require "prowl.behaviour",
  crowd = require "prowl.crowd",
  fog = require "prowl.fog",
  grid = require "prowl.grid",
  hide_and_seek = require "prowl.hide_and_seek",
  ldtk = require "prowl.import.ldtk",
  level = require "prowl.import.level",
  mod = require "prowl.mod",
  reveal = require "prowl.reveal",
  svg = require "prowl.svg",
  tiled = require "prowl.import.tiled",
  world = require "prowl.world",
  zone = require "prowl.zone",
}
