-- Drawing for LÖVE: the fog, and views of zones, paths, crowds and worlds for debugging.
local debug_views = require "prowl.love.debug_views"
local fog_view = require "prowl.love.fog_view"

return {
  fog_view = fog_view.new,
  fog_shader = fog_view.SHADER,
  draw_zone = debug_views.draw_zone,
  draw_path = debug_views.draw_path,
  draw_crowd = debug_views.draw_crowd,
  draw_world = require "prowl.love.world",
}
