-- The fog beside libtcod's shadowcasting, an update in which nothing moves, and refreshing a texture beside memcpy.
local corpus = require "spec.support.corpus"
local measure = require "bench.support.measure"
local probe = require "probe"
local prowl = require "prowl"
local seeded = require "spec.support.random"

local EXPLORERS, RADIUS, UPDATES = 500, 16, 41

---@param grid prowl.Grid
---@return number[][] centres
local function open_places(grid)
  local places, width, height = {}, grid:size()
  for cell = 0, width * height - 1 do
    local column, row = cell % width + 1, math.floor(cell / width) + 1
    if not grid:is_blocked(column, row) then places[#places + 1] = { grid:to_world(column, row) } end
  end
  return places
end

---Writes caves as a MovingAI map, with the scenarios from which libtcod's program takes its viewers.
---@param file string
local function generate_caves(file)
  local random, grid = seeded(1), prowl.grid.new(512, 512, { blocked = true })
  local x, y = 256, 256
  for _ = 1, 2500 do
    local reach = random.integer(2, 7)
    x, y = (x + random.integer(-9, 9)) % 512, (y + random.integer(-9, 9)) % 512
    for row = math.max(y - reach, 1), math.min(y + reach, 512) do
      for column = math.max(x - reach, 1), math.min(x + reach, 512) do
        if (column - x) ^ 2 + (row - y) ^ 2 <= reach ^ 2 then grid:set_blocked(column, row, false) end
      end
    end
  end
  local map, scenarios = assert(io.open(file, "w")), assert(io.open(file .. ".scen", "w"))
  map:write "type octile\nheight 512\nwidth 512\nmap\n"
  for cell = 0, 512 * 512 - 1 do
    map:write(
      grid:is_blocked(cell % 512 + 1, math.floor(cell / 512) + 1) and "@" or ".",
      cell % 512 == 511 and "\n" or ""
    )
  end
  scenarios:write "version 1\n"
  local places = open_places(grid)
  for _ = 1, EXPLORERS do
    local place = random.pick(places)
    scenarios:write(
      ("0 caves 512 512 %d %d"):format(place[1] - 0.5, place[2] - 0.5),
      (" %d %d 0\n"):format(place[1] - 0.5, place[2] - 0.5)
    )
  end
  map:close()
  scenarios:close()
end

---The median time of an update in which every explorer lands somewhere in a new cell, with the calls that move them.
---@param fog prowl.Fog
---@param places number[][]
---@param options prowl.ExplorerOptions
---@return number microseconds for each explorer
local function time_moves(fog, places, options)
  local explorers, times, xs, ys = {}, {}, {}, {}
  for i = 1, EXPLORERS do
    options.position, options.radius = places[i], RADIUS
    explorers[i] = fog:add_explorer(options)
  end
  for update = 1, UPDATES do
    for i = 1, EXPLORERS do
      local place = places[(update * EXPLORERS + i) * 7919 % #places + 1]
      xs[i], ys[i] = place[1] + (i * 0.618 % 1 - 0.5) * 0.9, place[2] + (i * 0.755 % 1 - 0.5) * 0.9
    end
    times[update] = measure.best_seconds(1, function()
      for i = 1, EXPLORERS do
        explorers[i]:set_position(xs[i], ys[i])
      end
      fog:update(1 / 30)
    end)
    assert(fog:state_at(explorers[update]) == "visible")
  end
  table.sort(times)
  return 1e6 * times[math.ceil(UPDATES / 2)] / EXPLORERS
end

---@param name string
---@param file string
local function race(name, file)
  local grid = assert(prowl.grid.load(file))
  local places, peer = open_places(grid), measure.peer("tcod_grid", file, file .. ".scen").fov_shadow_us
  local us = time_moves(prowl.fog.new { grid = grid }, places, {})
  measure.expect(peer / us >= 2, "%s: %.2f us an explorer, %.1fx libtcod (needs 2, goal 10)", name, us, peer / us)
  us = time_moves(prowl.fog.new { grid = grid }, places, { mode = "accurate" })
  measure.expect(peer / us >= 2, "%s, accurate: %.2f us an explorer, %.1fx libtcod (needs 2)", name, us, peer / us)
  us = time_moves(prowl.fog.new { grid = grid }, places, { angle = 2 })
  measure.report("%s, with cones: %.2f us an explorer, %.1fx libtcod", name, us, peer / us)
  local zone = assert(prowl.zone.from_grid(grid))
  us = time_moves(prowl.fog.new { zone = zone, cell_size = 1 }, places, { mode = "accurate" })
  measure.report("%s, accurate, from a zone: %.2f us an explorer, %.1fx libtcod", name, us, peer / us)
end

---A fog with explorers and stalkers of two teams all over it.
---@param options prowl.FogOptions
---@return prowl.Fog, fun() scatter puts every explorer somewhere new
local function populated(options)
  local fog, random, explorers = prowl.fog.new(options), seeded(2), {}
  local function anywhere() return random.number(0, options.width), random.number(0, options.height) end
  for i = 1, EXPLORERS do
    explorers[i] = fog:add_explorer { position = { anywhere() }, radius = RADIUS, team = i % 2 + 1 }
    fog:add_stalker { position = explorers[i], radius = 0.5, team = i % 2 + 1 }
  end
  fog:update(0)
  return fog,
    function()
      for _, explorer in ipairs(explorers) do
        explorer:set_position(anywhere())
      end
    end
end

---@param calls integer
---@param work function
---@return number microseconds for each call
local function time_calls(calls, work)
  return 1e6 / calls * measure.best_seconds(5, function()
    for _ = 1, calls do
      work()
    end
  end)
end

local function standing_still()
  local fog, scatter = populated { width = 2048, height = 2048, fade = 0.3 }
  local busy = time_calls(4, function()
    scatter()
    fog:update(1 / 30)
  end)
  fog:update(1)
  local idle = time_calls(1000, function() fog:update(1 / 30) end)
  local format = "2048 by 2048, 1,000 members: %.1f us an update at rest, %.2f%% of one on the move (1%% at most)"
  measure.expect(idle <= busy / 100, format, idle, 100 * idle / busy)
end

local function watching()
  local fog, list = populated { width = 256, height = 256 }, {}
  local us = time_calls(50, function() fog:sightings(list) end)
  measure.report("500 explorers watching 500 stalkers: %.0f us for %d sightings", us, #list / 2)
end

-- The fade is so slow that every tile of both teams has further to go at every frame. The probe's buffer stands in for
-- a host's image.
local function refreshing()
  for _, layout in ipairs { "light", "overlay" } do
    local fog, options = populated { width = 512, height = 512, fade = 255 }, { blur = 1, layout = layout }
    local size = #fog:pixels(options)
    local image, copy = probe.new_buffer(size), measure.peer("memory_copy", size).copy_us
    for _, way in ipairs { { "write_pixels", image, options }, { "pixels", options } } do
      local us = time_calls(20, function()
        fog:update(1)
        fog[way[1]](fog, way[2], way[3])
      end)
      local format = "512 by 512, blurred and fading, %s by %s: %.0f us a refresh, %.1fx memcpy (20 at most)"
      measure.expect(us <= 20 * copy, format, layout, way[1], us, us / copy)
    end
  end
end

-- An explorer who moves at every update, in a baked level.
local function in_three_dimensions()
  local zone = assert(prowl.zone.bake(corpus.path "levels/recast-nav_test.obj", { radius = 0.4, height = 1.8 }))
  local fog, seed = prowl.fog.new { zone = zone }, 0
  local explorer = fog:add_explorer { position = { zone:random_point() }, radius = 20 }
  local us = time_calls(40, function()
    seed = seed % 40 + 1
    explorer:set_position(zone:random_point { seed = seed })
    fog:update(0)
  end)
  local format = "nav_test, %d floors, a radius of %.0f cells: %.0f us an explorer"
  measure.report(format, fog:floors(), 20 / fog:cell_size(), us)
end

generate_caves "build/caves.map"
race("generated caves", "build/caves.map")
if corpus.present then race("brc202d", corpus.path "grids/brc202d.map") end
if corpus.present then in_three_dimensions() end
standing_still()
watching()
refreshing()
measure.finish()
