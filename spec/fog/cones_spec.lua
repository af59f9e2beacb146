-- A narrow cone's mask covers only the ground near the cone, and is kept while the explorer turns a little.
local prowl = require "prowl"
local seeded = require "spec.support.random"

local SIDE = 24

local function level(obstacles)
  local walkable = { { x = 0, y = 0, width = SIDE, height = SIDE } }
  return assert(prowl.zone.from_shapes { walkable = walkable, obstacles = obstacles })
end

describe("a cone in a zone's fog", function()
  for _, mode in ipairs { "basic", "accurate" } do
    it("shows what both a view all round and the bare cone do, in " .. mode .. " mode", function()
      local random, houses, crates, shown = seeded(5), {}, {}, 0
      for i = 1, 12 do
        houses[i] = { x = random.number(1, 20), y = random.number(1, 20), width = 2.3, height = random.number(0.3, 3) }
      end
      local zone, fogs, explorers = level(houses), {}, {}
      for i = 1, 4 do
        crates[i] = zone:add_obstacle { x = 0, y = 0, width = 1.1, height = 1.3 }
      end
      for i, ground in ipairs { zone, zone, level {} } do
        fogs[i] = prowl.fog.new { zone = ground, cell_size = 0.75, wall_depth = 1.5, mode = mode }
        explorers[i] = fogs[i]:add_explorer { position = { 1, 1 }, radius = 8, angle = i ~= 2 and 1.5 or nil }
      end
      local heading, position = 0, nil
      for update = 0, 119 do
        if update % 12 == 0 then position = { zone:random_point { seed = update } } end
        heading = heading + random.number(-0.1, 0.3)
        crates[update % 4 + 1]:move_to(position[1] + random.number(-7, 7), position[2] + random.number(-7, 7))
        for i, fog in ipairs(fogs) do
          explorers[i]:set { position = position, heading = heading }
          fog:update(0.1)
        end
        local columns, rows = fogs[1]:size()
        for cell = 0, columns * rows - 1 do
          local column, row = cell % columns + 1, math.floor(cell / columns) + 1
          local expected = fogs[2]:cell(column, row) == "visible" and fogs[3]:cell(column, row) == "visible"
          if expected ~= (fogs[1]:cell(column, row) == "visible") then
            error(("cell %d, %d differs at update %d"):format(column, row, update))
          end
          shown = shown + (expected and 1 or 0)
        end
      end
      assert(shown > 2000)
    end)
  end
end)
