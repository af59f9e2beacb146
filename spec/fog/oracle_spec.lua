local prowl = require "prowl"
local new_random = require "spec.support.random"
local sight = require "spec.support.sight"

local ROUNDS = tonumber(os.getenv "PROWL_ROUNDS") or 1

local function random_map(random, width, height)
  local map = { width = width, height = height, opaque = {}, heights = {} }
  local fog = prowl.fog.new { width = width, height = height }
  local density, hilly = random.pick { 0.01, 0.04, 0.1, 0.3 }, random.chance(0.3)
  for _ = 1, width * height * density do
    local x, y = random.integer(0, width - 1), random.integer(0, height - 1)
    local level = hilly and random.chance(0.5) and random.integer(-1, 3)
    local side = random.chance(0.1) and 3 or 1
    for row = y, math.min(y + side, height) - 1 do
      for column = x, math.min(x + side, width) - 1 do
        if level then
          map.heights[sight.key(column, row)] = level
          fog:set_height(column + 1, row + 1, level)
        else
          map.opaque[sight.key(column, row)] = true
          fog:set_opaque(column + 1, row + 1, true)
        end
      end
    end
  end
  return map, fog
end

-- Coarse positions put the eye on borders and corners, and its lines through other corners.
local function random_explorer(random, map, mode, radius)
  local grains, margin = random.pick { 1, 2, 4, 4096 }, random.chance(0.15) and 6 or 0
  local function coordinate(size) return random.integer(-margin * grains, (size + margin) * grains - 1) / grains end
  local explorer = { position = { coordinate(map.width), coordinate(map.height) }, mode = mode, radius = radius }
  explorer.height = random.pick { 0, 1, 2.5 }
  if random.chance(0.2) then
    explorer.angle, explorer.heading = random.number(0, 2 * math.pi), random.number(-10, 10)
  elseif random.chance(0.2) then
    explorer.angle, explorer.heading = random.integer(0, 3) * math.pi / 2, random.integer(-8, 8) * math.pi / 4
  end
  return explorer
end

local function hold_to_oracle(seed, mode, width, height, least_radius, most_radius)
  local random = new_random(seed)
  local map, fog = random_map(random, width, height)
  local radius = random.integer(2 * least_radius, 2 * most_radius) / 2
  local options = random_explorer(random, map, mode, radius)
  local expected, explorer, count = sight.cells(map, options), fog:add_explorer(options), 0
  local function compare(source, sees)
    for y = 0, height - 1 do
      for x = 0, width - 1 do
        if sees(x + 0.5, y + 0.5) ~= (expected[sight.key(x, y)] or false) then
          error(("seed %d: %s is wrong at %d, %d"):format(seed, source, x, y))
        end
      end
    end
  end
  compare("can_see before the update", function(x, y) return explorer:can_see(x, y) end)
  fog:update(0)
  compare("the fog", function(x, y) return fog:state_at(x, y) == "visible" end)
  compare("can_see", function(x, y) return explorer:can_see(x, y) end)
  for _ in pairs(expected) do
    count = count + 1
  end
  assert.are.equal(count / (width * height), fog:explored_fraction())
  return count
end

describe("a fog, beside a cell-by-cell oracle,", function()
  for _, mode in ipairs { "circular", "basic", "accurate" } do
    local function hold_many(count, ...)
      local seen = 0
      for seed = 1, count * ROUNDS do
        seen = seen + hold_to_oracle(seed, mode, ...)
      end
      assert.is_true(seen > 20 * count)
    end

    it("sees the same nearby in " .. mode .. " mode", function() hold_many(150, 19, 17, 0, 12) end)
    it("sees the same across words in " .. mode .. " mode", function() hold_many(20, 140, 9, 12, 90) end)
    it("sees the same at every depth in " .. mode .. " mode", function() hold_many(20, 14, 70, 8, 34) end)
  end

  it("sees the same from the very edge of a hilly fog", function() hold_to_oracle(25219, "accurate", 19, 17, 0, 12) end)

  it("does not see between two corners that touch, with a wall further along the same row", function()
    local fog = prowl.fog.new { grid = assert(prowl.grid.from_rows { "#..#.", "..#.." }), mode = "accurate" }
    fog:add_explorer { position = { 4.5, 1.5 }, radius = 9 }
    fog:update(0)
    assert.are.same({ "visible", "hidden" }, { fog:cell(5, 1), fog:cell(2, 1) })
  end)
end)
