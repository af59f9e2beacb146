-- Rays from C beside Embree's, and from Lua a body's visibility, sight polygons, hearing and cover.
local boxes = require "spec.sense.boxes"
local corpus = require "spec.support.corpus"
local files = require "prowl.files"
local levels = require "bench.support.levels"
local measure = require "bench.support.measure"
local oracle = require "spec.sense.oracle"
local prowl = require "prowl"
local seeded = require "spec.support.random"

local RAYS = 30000

---A house of three floors and 25 rooms a floor, with doorways, windows, tables and a hole for stairs.
---@param parts number[][]
---@param x number
---@param z number
---@param random table
local function add_house(parts, x, z, random)
  local function add(x0, y0, z0, x1, y1, z1, is_turned)
    parts[#parts + 1] = is_turned and { x + z0, y0, z + x0, x + z1, y1, z + x1 }
      or { x + x0, y0, z + z0, x + x1, y1, z + z1 }
  end
  for y = 0, 6, 3 do
    add(0, y + 2.8, 0, 25, y + 3, 23)
    add(4, y + 2.8, 23, 25, y + 3, 25)
    for across = 0, 25, 5 do
      for along = 0, 20, 5 do
        for turn = 1, 2 do
          local gap, far = along + random.number(0.5, 3.3), across + 0.2
          add(along, y, across, gap, y + 2.8, far, turn == 2)
          add(gap + 1.2, y, across, along + 5, y + 2.8, far, turn == 2)
          add(gap, y + 2.1, across, gap + 1.2, y + 2.8, far, turn == 2)
          if random.chance(0.4) then add(gap, y, across, gap + 1.2, y + 1, far, turn == 2) end
        end
        if across < 25 then add(along + 2, y, across + 2, along + 3.2, y + 0.8, across + 2.8) end
      end
    end
  end
end

---@param houses integer along each side
---@return string path
local function write_houses(houses)
  local parts, random, lines = { { -5, -0.2, -5, 32 * houses, 0, 32 * houses } }, seeded(houses), {}
  for i = 0, houses * houses - 1 do
    add_house(parts, 32 * (i % houses), 32 * math.floor(i / houses), random)
  end
  -- Turned off the axes, which would flatter a tree of boxes.
  local level, cosine, sine = boxes.geometry(parts), prowl.math.direction(0.4)
  for _, at in ipairs(level.vertices) do
    lines[#lines + 1] = ("v %.4f %.4f %.4f"):format(at[1] * cosine - at[3] * sine, at[2], at[1] * sine + at[3] * cosine)
  end
  for _, face in ipairs(level.faces) do
    lines[#lines + 1] = "f " .. table.concat(face, " ")
  end
  local path = ("build/houses-%d.obj"):format(houses)
  assert(files.write(path, table.concat(lines, "\n") .. "\n"))
  return path
end

---@param zone prowl.Zone
---@param count integer
---@param reach number
---@return number[][] from
---@return number[][] to
local function random_pairs(zone, count, reach)
  local from, to, random = {}, {}, seeded(count)
  for i = 1, count do
    from[i] = { zone:random_point { seed = i } }
    local aside = { from[i][1], from[i][2], from[i][3] }
    aside[1] = aside[1] + random.number(-0.7, 0.7) * reach
    aside[#aside] = aside[#aside] + random.number(-0.7, 0.7) * reach
    if #aside == 3 then aside[2] = aside[2] + random.number(-2, 2) end
    to[i] = { zone:nearest(aside) }
  end
  return from, to
end

---@param name string
---@param path string
---@param zone prowl.Zone
local function rays(name, path, zone)
  for _, reach in ipairs { 20, 100 } do
    local from, to = random_pairs(zone, RAYS, reach)
    local lines, format = {}, "%.4f %.4f %.4f %.4f %.4f %.4f"
    for i, a in ipairs(from) do
      lines[i] = format:format(a[1], a[2] + 1.6, a[3], to[i][1], to[i][2] + 0.4 + i % 4 * 0.4, to[i][3])
    end
    assert(files.write("build/rays.txt", table.concat(lines, "\n")))
    local got = measure.peer("embree_rays", path, "build/rays.txt")
    local ratio = got.prowl_ns / got.embree_ns
    format = "%s, rays to %d m: %.0f ns, %.2fx Embree's (2 at most); %.0f%% open, %d of %d differ"
    local holds = ratio <= 2 and got.differ <= RAYS / 1000
    measure.expect(holds, format, name, reach, got.prowl_ns, ratio, 100 * got.open / RAYS, got.differ, RAYS)
    if reach == 100 then
      format = "%d triangles are indexed in %.1f ms (Embree %.1f), in %.1f MB"
      measure.report(format, got.triangles, got.prowl_ms, got.embree_ms, got.bytes / 1e6)
    end
  end
end

---Pairs are plain where the oracle, which tries every triangle, finds all of the body in view or none of it.
---@param name string
---@param path string
---@param zone prowl.Zone
local function truth(name, path, zone)
  local judge, body = oracle.judge(oracle.read_obj(path)), { eye_height = 1.6, height = 1.8, radius = 0.3 }
  local from, to = random_pairs(zone, 1000, 20)
  local plain, wrong = 0, 0
  for i, feet in ipairs(from) do
    local shows = judge({ feet[1], feet[2] + 1.6, feet[3] }, to[i])
    if shows ~= nil then
      plain, wrong = plain + 1, wrong + (shows == zone:can_see(feet, to[i], body) and 0 or 1)
    end
  end
  measure.expect(wrong <= 0.005 * plain, "%s: %d of %d plain pairs differ (0.5%% at most)", name, wrong, plain)
end

---The time that a line of sight and a noise take just after a dig, in a square of rooms.
---@param size integer
---@return number seconds
local function after_digging(size)
  local rooms, random, total = {}, seeded(size), 0
  for x = 0, size - 1, 8 do
    for y = 0, size - 1, 8 do
      rooms[#rooms + 1] = boxes.rectangle(x, y, x + 7, y + 7)
    end
  end
  local zone = assert(prowl.zone.from_shapes { walkable = rooms, radius = 0.3 })
  for i = 0, 200 do
    local room = rooms[math.floor(random.number(1, #rooms))]
    local x, y = room.x + 7, room.y + 3
    local hole = assert(zone:add_ground(boxes.rectangle(x, y, x + 1, y + 1)))
    local started = os.clock()
    assert(zone:can_see(x - 2, y + 0.5, x + 0.5, y + 0.5) and zone:hear(x - 2, y - 1, x + 0.5, y + 0.5, 10))
    if i > 0 then total = total + os.clock() - started end
    hole:remove()
  end
  return total / 200
end

---@param label string
---@param count integer
---@param work fun(i: integer)
local function time_calls(label, count, work)
  local total, worst = 0, 0
  for i = 1, count do
    local seconds = measure.best_seconds(1, function() work(i) end)
    total, worst = total + seconds, math.max(worst, seconds)
  end
  measure.report("%s: %.1f us, and at worst %.0f", label, 1e6 * total / count, 1e6 * worst)
end

---@param name string
---@param zone prowl.Zone
local function questions(name, zone)
  local from, to = random_pairs(zone, 2000, 20)
  local body, polygon = { eye_height = 1.6, height = 1.8, radius = 0.3 }, {}
  local is_3d = #from[1] == 3
  time_calls(name .. ", the first question", 1, function() zone:can_see(from[1], to[1]) end)
  local seconds = measure.best_seconds(3, function()
    for i = 1, #from do
      zone:can_see(from[i], to[i], body)
    end
  end)
  measure.report("can_see a body: %.2f us", 1e6 * seconds / #from)
  time_calls("find_cover", 200, function(i) zone:find_cover(from[i], { to[i] }) end)
  for i = 1, is_3d and #from or 0 do
    from[i][2], to[i][2] = from[i][2] + 1.6, to[i][2] + 1.6
  end
  time_calls("sight_polygon, all round to 15 m", #from, function(i) zone:sight_polygon(from[i], 15, polygon) end)
  time_calls("a noise of 20 m with one listener", #from, function(i) zone:hear(to[i], from[i], 20) end)
  local ear = {}
  time_calls("with 100 listeners", 100, function(i)
    for k = 1, 100 do
      local cosine, sine = prowl.math.direction(2.4 * k)
      ear[1], ear[2] = from[i][1] + 1.9 * math.sqrt(k) * cosine, from[i][2]
      ear[#from[i]] = from[i][#from[i]] + 1.9 * math.sqrt(k) * sine
      zone:hear(ear, from[i], 20)
    end
  end)
end

local list = { { "a house", write_houses(1) }, { "16 houses", write_houses(4) } }
for _, name in ipairs(corpus.present and { "recast-nav_test", "recast-undulating", "godot-level_mesh" } or {}) do
  list[#list + 1] = { name, corpus.path("levels/" .. name .. ".obj") }
end
for _, level in ipairs(list) do
  local zone = assert(prowl.zone.bake(level[2], boxes.AGENT))
  rays(level[1], level[2], zone)
  truth(level[1], level[2], zone)
  questions(level[1], zone)
end
local walkable = { { x = 0, y = 0, width = 500, height = 500 } }
questions(
  "a 2D town",
  assert(prowl.zone.from_shapes { walkable = walkable, obstacles = levels.town_obstacles(500), radius = 0.3 })
)
local small, large = after_digging(64), after_digging(1024)
local format = "sight and a noise after a dig: %.0f us on 64 x 64, %.0f on 1,024 x 1,024 (twice at most)"
measure.expect(large <= 2 * small, format, 1e6 * small, 1e6 * large)
measure.finish()
