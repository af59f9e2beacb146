-- Drawing for LÖVE: the fog, what an eye sees, and views of zones, grids, paths, crowds and worlds for debugging.
local debug_views = require "prowl.love.debug_views"
local fog_view = require "prowl.love.fog_view"
local sight = require "prowl.love.sight"

return {
  fog_view = fog_view.new,
  fog_shader = fog_view.SHADER,
  draw_sight = sight.draw_sight,
  draw_npc_sight = sight.draw_npc_sight,
  draw_zone = debug_views.draw_zone,
  draw_grid = debug_views.draw_grid,
  draw_path = debug_views.draw_path,
  draw_crowd = debug_views.draw_crowd,
  draw_mind = require "prowl.love.mind",
  draw_world = require "prowl.love.world",
}
