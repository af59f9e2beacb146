-- The checks that need LÖVE itself. `make test-love` runs them.
-- luacheck: globals love
local boxes = require "spec.support.boxes"
local busy_scene = require "spec.support.busy_scene"
local draw = require "prowl.love"
local garbage = require "spec.support.garbage"
local picture = require "picture"
local prowl = require "prowl"

local WHITE, GREY, BLACK, BACKGROUND = { 1, 1, 1 }, { 0.5, 0.5, 0.5 }, { 0, 0, 0 }, { 0.1, 0.1, 0.1 }
local RED, GREEN, BLUE = { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 }
local VISIBLE, EXPLORED, HIDDEN = { 14, 0, 8 }, { 30, 0, 5 }, { 38, 0, 25 }

-- The keep, where a scout has left the hall for the courtyard.
local function keep()
  local file = assert(io.open("data/keep.obj", "rb"))
  local zone = assert(prowl.zone.decode(file:read "*a"))
  file:close()
  local fog = prowl.fog.new { zone = zone, cell_size = 0.25, fade = 0.2 }
  local scout = fog:add_explorer { position = EXPLORED, radius = 9, height = 1.7 }
  fog:add_stalker { position = { 20, 0, 8 } }
  fog:add_stalker { position = HIDDEN }
  fog:update(1)
  scout:set { position = { 15, 0, 10 }, radius = 14 }
  fog:update(1)
  return zone, fog
end

local function raises(text, ...)
  local ok, message = pcall(...)
  assert(not ok and message:find(text, 1, true), message)
end

local checks = {}

function checks.write_pixels()
  local _, fog = keep()
  local width, height = fog:size()
  local light, colors = love.image.newImageData(width, height, "r8"), love.image.newImageData(width, height)
  assert(fog:write_pixels(light, { blur = 2 }):getString() == fog:pixels { blur = 2 })
  assert(fog:write_pixels(colors):getString() == fog:pixels { layout = "overlay" })
  assert(fog:write_pixels(colors, { layout = "mask" }):getString() == fog:pixels { layout = "mask" })
  raises("as fog:size() gives", fog.write_pixels, fog, love.image.newImageData(height, width))
  raises("the mask layout needs rgba8", fog.write_pixels, fog, light, { layout = "mask" })
  raises("the format rg16f", fog.write_pixels, fog, love.image.newImageData(width, height, "rg16f"))
  raises("a LÖVE ImageData", fog.write_pixels, fog, love.graphics.newImage(colors))
end

-- A ByteData stands in for Defold's buffer.
function checks.host_buffers()
  local _, fog = keep()
  debug.getregistry()["prowl.buffer_reader"] = function(buffer) return buffer:getPointer(), buffer:getSize() end
  assert(fog:write_pixels(love.data.newByteData(#fog:pixels())):getString() == fog:pixels())
  raises("'image' holds 5 bytes", fog.write_pixels, fog, love.data.newByteData(5))
  debug.getregistry()["prowl.buffer_reader"] = nil
end

function checks.overlay()
  local zone, fog = keep()
  local view = draw.fog_view(fog)
  local camera = love.math.newTransform(430, 330, 0.3, 14, -14, 22, 15)
  local shot = picture("overlay", function()
    love.graphics.push()
    love.graphics.applyTransform(camera)
    draw.draw_zone(zone, { fill = WHITE, edges = false, walls = RED })
    love.graphics.setColor(GREEN)
    view:draw()
    assert(love.graphics.getColor() == 0)
    love.graphics.pop()
    view:draw_minimap(10, 10, 220, 150, { ground = GREEN, friends = BLUE, enemies = RED })
  end)
  shot:expect("visible ground", WHITE, camera:transformPoint(VISIBLE[1], VISIBLE[3]))
  shot:expect("explored ground", GREY, camera:transformPoint(EXPLORED[1], EXPLORED[3]))
  shot:expect("hidden ground", BLACK, camera:transformPoint(HIDDEN[1], HIDDEN[3]))
  shot:expect("the minimap's ground", GREEN, 10 + 5 * VISIBLE[1], 10 + 5 * VISIBLE[3])
  shot:expect("the scout", BLUE, 10 + 5 * 15, 10 + 5 * 10)
  shot:expect("the seen enemy", RED, 10 + 5 * 20, 10 + 5 * 8)
  shot:expect("the unseen enemy", BLACK, 10 + 5 * HIDDEN[1], 10 + 5 * HIDDEN[3])
  local upstairs = draw.fog_view(fog, { floor = 2 })
  shot = picture("other_floor", function() upstairs:draw_minimap(10, 10, 220, 150, { ground = GREEN }) end)
  shot:expect("the ground where a scout is, downstairs", GREEN, 10 + 5 * 15, 10 + 5 * 10)
  view:set_team(2)
  picture("other_team", function() view:draw_minimap(0, 0, 44, 30) end):expect("team 2", BLACK, 14, 8)
end

local GROUND_SHADER = [[
varying vec3 world;
#ifdef VERTEX
vec4 position(mat4 transform, vec4 vertex) {
  world = vertex.xyz;
  float depth = 60.0 - 0.6 * vertex.z - 0.8 * vertex.y;
  return vec4(2.0 * (vertex.x - 22.0), 2.5 * (0.8 * (vertex.z - 15.0) - 0.6 * vertex.y), depth * depth / 100.0, depth);
}
#endif
#ifdef PIXEL
]] .. draw.fog_shader .. [[
vec4 effect(vec4 color, Image image, vec2 place, vec2 pixel) { return prowl_fog(color, world.xz); }
#endif
]]

local function in_perspective(x, y, z)
  local depth = 60 - 0.6 * z - 0.8 * y
  return 400 + 800 * (x - 22) / depth, 300 + 750 * (0.8 * (z - 15) - 0.6 * y) / depth
end

function checks.ground_shader()
  local zone, fog = keep()
  local corners, vertices = zone:triangles(), {}
  for at = 1, #corners, 3 do
    vertices[#vertices + 1] = { corners[at], corners[at + 1], corners[at + 2] }
  end
  local mesh = love.graphics.newMesh({ { "VertexPosition", "float", 3 } }, vertices, "triangles")
  local shader = love.graphics.newShader(GROUND_SHADER)
  local shot = picture("ground_shader", function()
    draw.fog_view(fog):send(shader)
    love.graphics.setShader(shader)
    love.graphics.setDepthMode("lequal", true)
    love.graphics.draw(mesh)
    love.graphics.setShader()
    love.graphics.setDepthMode()
    draw.draw_zone(zone, { project = in_perspective, fill = false, edges = false, walls = RED, line_width = 0.5 })
  end)
  shot:expect("visible ground", WHITE, in_perspective(unpack(VISIBLE)))
  shot:expect("explored ground", GREY, in_perspective(unpack(EXPLORED)))
  shot:expect("hidden ground", BLACK, in_perspective(unpack(HIDDEN)))
end

local function walking(zone)
  local crowd = prowl.crowd.new(zone, { defaults = { radius = 0.4, speed = 3 } })
  for i = 1, 8 do
    assert(crowd:add { position = { zone:nearest(11 + i, 0, 7) } }):move_to(i % 2 == 0 and HIDDEN or { 3, 0, 20 })
  end
  for _ = 1, 60 do
    crowd:update(1 / 30)
  end
  return crowd
end

function checks.debug_views()
  local zone = keep()
  local crowd, path = walking(zone), assert(zone:find_path(2, 0, 2, 40, 3, 25))
  local standing = assert(crowd:add { position = { 21, 0, 18 }, heading = 0, radius = 1 })
  local shot = picture("debug_views", function()
    love.graphics.translate(26, 45)
    love.graphics.scale(17)
    draw.draw_zone(zone)
    draw.draw_crowd(crowd)
    draw.draw_path(path, { color = GREEN, line_width = 3 })
  end)
  local function on_screen(x, _, z) return 26 + 17 * x, 45 + 17 * z end
  shot:expect("the path", GREEN, on_screen(path:at(path:length() / 2)))
  shot:expect("the outside", BACKGROUND, 5, 5)
  shot:expect("the floor", { 0.17, 0.28, 0.37 }, on_screen(30.3, 0, 22.1))
  shot:expect("an idle agent", { 0.46, 0.51, 0.56 }, on_screen(standing:position() - 0.4, 0, 18.3))
end

function checks.sight()
  local zone = assert(prowl.zone.from_shapes {
    walkable = { { x = 0, y = 0, width = 800, height = 600 } },
    obstacles = { { x = 200, y = 100, width = 40, height = 100 }, { x = 540, y = 380, width = 40, height = 40 } },
    radius = 8,
  })
  local world = prowl.world.new { zone = zone, defaults = { radius = 8, speed = 50 } }
  local guard = world:spawn { position = { 450, 400 }, heading = 0, sight = { radius = 300, angle = 1.2 } }
  local shot = picture("sight", function()
    love.graphics.setColor(GREEN)
    draw.draw_sight(zone, { 120, 150 }, 200, { outline = WHITE })
    draw.draw_npc_sight(guard, { color = RED, outline = WHITE })
    draw.draw_sight(zone, { x = 100, y = 500 }, 80, math.pi, 1)
  end)
  shot:expect("the open floor", GREEN, 60, 150)
  shot:expect("the seam of a view all round", GREEN, 50, 150)
  shot:expect("the shadow of a wall", BACKGROUND, 280, 150)
  shot:expect("beyond the radius", BACKGROUND, 120, 360)
  shot:expect("the guard's cone", RED, 650, 480)
  shot:expect("the shadow in it", BACKGROUND, 650, 400)
  shot:expect("behind the guard", BACKGROUND, 420, 400)
  shot:expect("a cone in the current colour", GREEN, 50, 500)
  shot:expect("behind that", BACKGROUND, 130, 500)
  raises("a point as one value", draw.draw_sight, zone, 1, 2, 3)
  raises("prowl.love.draw_sight: 'radius'", draw.draw_sight, zone, { 1, 2 })
  local eye = { 120, 150 }
  local bytes = garbage(function()
    draw.draw_sight(zone, eye, 200)
    draw.draw_npc_sight(guard)
  end, 5)
  assert(bytes == 0, bytes .. " bytes of garbage")
end

function checks.members_and_npcs()
  local world = busy_scene()
  local shot = picture("world", function()
    draw.draw_zone(world.zone, { edges = false })
    draw.draw_world(world)
  end)
  shot:expect("a locked door", { 0.78, 0.22, 0.18 }, 290, 125)
  shot:expect("a shut door", { 0.79, 0.57, 0.19 }, 290, 250)
  shot:expect("a bush", { 0.24, 0.45, 0.32 }, 500, 340)
  shot:expect("added ground", { 0.31, 0.36, 0.39 }, 420, 530)
  shot:expect("a concave area", { 0.18, 0.4, 0.48 }, 55, 120)
  shot:expect("the floor in its bend", { 0.17, 0.28, 0.37 }, 90, 90)
  shot:expect("the guard's shadow", { 0.17, 0.28, 0.37 }, 500, 200)
  shot = picture("crowd", function()
    draw.draw_zone(world.zone)
    draw.draw_crowd(world.crowd)
  end)
  shot:expect("a link", { 0.85, 0.45, 1 }, 100, 498)
  local bytes = garbage(function()
    draw.draw_zone(world.zone)
    draw.draw_world(world)
  end, 5)
  assert(bytes == 0, bytes .. " bytes of garbage")
end

function checks.hexagons()
  local rows = { "..........", "..##...~~.", "...#.,,~..", ".#...,,...", ".#..##....", ".........." }
  local options =
    { orientation = "hexagonal", cell_size = 72, origin = { 20, 90 }, see_through = "~", costs = { [","] = 9 } }
  local grid = assert(prowl.grid.from_rows(rows, options))
  local fog = prowl.fog.new { grid = grid, color = { 0, 0, 0, 0.7 } }
  fog:add_explorer { position = { grid:to_world(5, 4) }, radius = 300 }
  fog:update(0)
  local shot = picture("hexagons", function()
    draw.draw_grid(grid)
    draw.draw_path(assert(grid:find_path({ grid:to_world(1, 5) }, { grid:to_world(10, 2) })))
    draw.fog_view(fog):draw()
  end)
  shot:expect("a wall in view", { 0.45, 0.47, 0.52 }, grid:to_world(4, 3))
  shot:expect("water in view", { 0.25, 0.5, 0.85 }, grid:to_world(8, 3))
  shot:expect("ground behind a wall", { 0.03, 0.03, 0.03 }, grid:to_world(3, 1))
end

local FLOORS_SHADER = draw.fog_shader
  .. [[
uniform float height;
vec4 effect(vec4 color, Image image, vec2 place, vec2 pixel) { return prowl_fog(color, pixel / 20.0, height); }
]]

function checks.floors()
  local house = boxes.house()
  local fog = prowl.fog.new { zone = house }
  local scout = fog:add_explorer { position = { 3, 0, 5 }, radius = 30 }
  fog:update(0)
  scout:set_position(3, 3, 5)
  fog:update(0)
  local view, shader = draw.fog_view(fog), love.graphics.newShader(FLOORS_SHADER)
  assert(view:floor() == 2)
  local shot = picture("floors", function()
    for _, height in ipairs { 3, 0 } do
      love.graphics.setShader(shader)
      view:send(shader)
      shader:send("height", height)
      love.graphics.rectangle("fill", 0, height > 0 and 0 or 100, 400, 100)
      love.graphics.setShader()
    end
    love.graphics.translate(0, 300)
    love.graphics.scale(20)
    draw.draw_zone(house, { heights = { 2, 4 }, fill = WHITE, walls = RED })
    view:draw()
    love.graphics.translate(20, 0)
    view:set_floor(1)
    draw.draw_zone(house, { heights = { -1, 1 }, fill = WHITE, walls = RED })
    view:draw()
  end)
  shot:expect("upstairs, by height", WHITE, 60, 60)
  shot:expect("behind its wall", BLACK, 200, 60)
  shot:expect("downstairs, by height", GREY, 200, 160)
  shot:expect("the explorer's floor", WHITE, 63, 367)
  shot:expect("behind its wall", BLACK, 200, 360)
  shot:expect("the chosen floor", GREY, 563, 367)
end

function checks.growing_fog()
  local zone = assert(prowl.zone.from_shapes { walkable = { { x = 400, y = 200, width = 200, height = 200 } } })
  local fog = prowl.fog.new { zone = zone }
  local view = draw.fog_view(fog)
  fog:add_explorer { position = { 500, 300 }, radius = 450 }
  picture("before_growth", function() view:draw_minimap(0, 0, 100, 100) end)
  zone:add_ground { x = 100, y = 280, width = 300, height = 40 }
  fog:update(0)
  local shot = picture("growth", function()
    love.graphics.clear(1, 1, 1)
    view:draw()
    view:draw_minimap(0, 0, 200, 100)
  end)
  shot:expect("the tunnel", WHITE, 150, 300)
  shot:expect("the rock beside it", BLACK, 150, 230)
end

function checks.large_fog()
  local fog = prowl.fog.new { width = 3000, height = 2000, cell_size = 8 }
  fog:add_explorer { position = { 20400, 9300 }, radius = 200 }
  fog:update(0)
  local shot = picture("large_fog", function()
    love.graphics.clear(1, 1, 1)
    love.graphics.translate(-20000, -9000)
    draw.fog_view(fog):draw()
  end)
  for _, place in ipairs { { 0, 0 }, { 799, 599 }, { 625, 300 }, { 400, 80 } } do
    shot:expect("hidden ground", BLACK, place[1], place[2])
  end
  shot:expect("the right of the view", WHITE, 585, 300)
  shot:expect("the top of the view", WHITE, 400, 125)
end

function checks.no_garbage()
  local zone, fog = keep()
  local view, crowd, path = draw.fog_view(fog), walking(zone), assert(zone:find_path(2, 0, 2, 40, 3, 25))
  local bytes = garbage(function()
    view:draw()
    draw.draw_zone(zone)
    draw.draw_path(path)
    draw.draw_crowd(crowd)
  end, 5)
  assert(bytes == 0, bytes .. " bytes of garbage")
end

function love.load()
  local names = {}
  for name in pairs(checks) do
    names[#names + 1] = name
  end
  table.sort(names)
  for _, name in ipairs(names) do
    checks[name]()
    print("ok " .. name)
  end
  love.event.quit(0)
end
