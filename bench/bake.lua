-- Baking a level from its file to a zone, beside bare Recast on the same geometry and settings.
local corpus = require "spec.support.corpus"
local measure = require "bench.support.measure"
local prowl = require "prowl"

local RUNS = 5

---Rolling ground, 120 metres a side, with huts on it.
---@param path string
local function write_hills(path)
  local random, lines, side = require "spec.support.random"(1), {}, 60
  local function height(x, z) return 2 * math.sin(x / 9) * math.cos(z / 7) + 0.6 * math.sin((x + z) / 3) end
  local function add(format, ...) lines[#lines + 1] = format:format(...) end
  for x = 0, 2 * side, 2 do
    for z = 0, 2 * side, 2 do
      add("v %d %.4f %d", x, height(x, z), z)
    end
  end
  for row = 0, side - 1 do
    for corner = row * (side + 1) + 1, row * (side + 1) + side do
      add("f %d %d %d", corner, corner + 1, corner + side + 2)
      add("f %d %d %d", corner, corner + side + 2, corner + side + 1)
    end
  end
  for hut = 0, 59 do
    local x, z, width, depth = random.number(0, 112), random.number(0, 112), random.number(2, 8), random.number(2, 8)
    for _, y in ipairs { -3, height(x, z) + 5 } do
      for _, offset in ipairs { { 0, 0 }, { 0, depth }, { width, depth }, { width, 0 } } do
        add("v %.3f %.3f %.3f", x + offset[1], y, z + offset[2])
      end
    end
    local first = (side + 1) * (side + 1) + 8 * hut
    for _, face in ipairs { { 5, 6, 7, 8 }, { 1, 2, 6, 5 }, { 2, 3, 7, 6 }, { 3, 4, 8, 7 }, { 4, 1, 5, 8 } } do
      add("f %d %d %d %d", first + face[1], first + face[2], first + face[3], first + face[4])
    end
  end
  assert(require("prowl.files").write(path, table.concat(lines, "\n") .. "\n"))
end

---@param name string
---@param path string
local function compare(name, path)
  local options = { radius = 0.6, height = 2, step = 0.9, slope = math.rad(45), cell_size = 0.3, cell_height = 0.2 }
  local recast, zone = measure.peer("recast_bake", path), nil
  local function bake() zone = assert(prowl.zone.bake(path, options)) end
  local ms = 1e3 * measure.best_seconds(RUNS, bake)
  local area = assert(zone):info().area
  measure.expect(
    math.abs(area / recast.area - 1) < 0.02,
    "%s: area %.0f against Recast's %.0f",
    name,
    area,
    recast.area
  )
  local format = "%s: file to zone in %.1f ms, %.2fx bare Recast's %.1f ms (1.3 at most)"
  measure.expect(ms <= 1.3 * recast.bake_ms, format, name, ms, ms / recast.bake_ms, recast.bake_ms)
  options.threads = 2
  measure.report("%s: %.1f ms on two threads", name, 1e3 * measure.best_wall_seconds(RUNS, bake))
end

write_hills "build/hills.obj"
compare("hills", "build/hills.obj")
if corpus.present then
  compare("undulating", corpus.path "levels/recast-undulating.obj")
  compare("nav_test", corpus.path "levels/recast-nav_test.obj")
end
measure.finish()
