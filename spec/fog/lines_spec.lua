-- A zone's fog against a ray to every cell, and against a fog that read the same ground at once.
local boxes = require "spec.support.boxes"
local prowl = require "prowl"
local seeded = require "spec.support.random"

local SEEDS = tonumber(os.getenv "PROWL_FUZZ_RUNS") or 2
local EYE = 1.2 -- four radii: the height of an eye by default, and of the point that shows a cell

local function clutter(random)
  local list = { { 0, -0.2, 0, 16, 0, 16 }, { 2, 2.8, 2, 9, 3, 9 } }
  for _ = 1, 14 do
    local x, z, y = random.number(0, 14), random.number(0, 14), random.chance(0.3) and 3 or 0
    list[#list + 1] = { x, y, z, x + random.number(0.05, 2), y + random.number(0.3, 2.7), z + random.number(0.05, 2) }
  end
  return boxes.bake(list)
end

local function furnish(zone, random, is_flat)
  for i = 1, 8 do
    local shape = { x = random.number(0, 15), [is_flat and "y" or "z"] = random.number(0, 15) }
    if i % 2 == 0 then
      shape.radius = random.number(0.1, 1)
    else
      shape.width, shape.height = random.number(0.1, 2), random.number(0.1, 2)
    end
    if not is_flat and i > 2 then
      shape.bottom = random.number(-1, 1.5)
      shape.top = shape.bottom + random.number(0.2, 2)
    end
    if i % 3 == 0 then
      zone:add_concealment(shape, { depth = random.number(0.3, 2) })
    else
      zone:add_obstacle(shape)
    end
  end
  return zone
end

local LEVELS = {
  baked = function(random) return furnish(clutter(random), random) end,
  dug = function(random)
    local zone = clutter(random)
    assert(zone:add_ground({ x = 1, z = 7, width = 14, height = 2 }, { height = 0 }))
    return zone
  end,
  level = function(random)
    local vertices = { { 0, 0, 0 }, { 0, 0, 16 }, { 16, 0, 16 }, { 16, 0, 0 } }
    return furnish(assert(prowl.zone.new { vertices = vertices, faces = { { 1, 2, 3, 4 } } }), random)
  end,
}

describe("the fog of a 3D zone", function()
  for _, name in ipairs { "baked", "dug", "level" } do
    it("lights just the open cells that rays reach, on " .. name .. " ground", function()
      local seen, hidden = 0, 0
      for seed = 1, SEEDS do
        local random = seeded(seed)
        local zone = LEVELS[name](random)
        local fog = prowl.fog.new { zone = zone, mode = "accurate", cell_size = 0.25 }
        local explorer, columns, rows = fog:add_explorer { position = { 0, 0, 0 }, radius = 30 }, fog:size()
        local lift = name == "level" and 0.5 or EYE
        for _ = 1, 3 do
          local x, y, z = zone:random_point { seed = random.integer(1, 1e6) }
          local height = random.number(0.3, 1.6)
          explorer:set { position = { x, y, z }, height = height }
          fog:update(0)
          for _ = 1, 600 do
            local column, row, floor =
              random.integer(1, columns), random.integer(1, rows), random.integer(1, fog:floors())
            local a, b, c = fog:to_world(column, row, floor)
            a, c = a + 0.0013 * 0.25, c + 0.0021 * 0.25 -- where a cell is sampled
            local has_headroom = not zone:cast_ray({ a, b + lift / 2, c }, { a, b + lift / 0.9, c })
            if has_headroom and not fog:is_opaque(column, row, floor) then
              local is_clear = zone:can_see({ x, y + height, z }, { a, b + lift, c })
              assert(is_clear == (fog:cell(column, row, 1, floor) == "visible"), "seed " .. seed)
              seen, hidden = seen + (is_clear and 1 or 0), hidden + (is_clear and 0 or 1)
            end
          end
        end
      end
      assert(seen > 300 and hidden > 100)
    end)
  end

  it("finds a wall that an obstacle stands flush against", function()
    local function ramp()
      local vertices = { { 0, 0, 0 }, { 8, 1, 0 }, { 8, 1, 8 }, { 0, 0, 8 }, { 12, 0, 0 }, { 16, 0, 0 }, { 16, 0, 8 } }
      return assert(prowl.zone.new { vertices = vertices, faces = { { 1, 2, 3, 4 }, { 5, 6, 7 } } })
    end
    local bare = prowl.fog.new { zone = ramp(), cell_size = 0.5 }
    bare:update(0)
    for _, x in ipairs { 7, 8 } do
      local zone = ramp()
      local crate = zone:add_obstacle { x = x, z = 3, width = 1, height = 2 }
      local fog = prowl.fog.new { zone = zone, cell_size = 0.5 }
      crate:remove()
      fog:update(0)
      assert.is_true(fog:encode { walls = false } == bare:encode { walls = false })
    end
  end)

  it("is the same after any changes of ground as one that is restored then", function()
    for seed = 1, SEEDS do
      local random = seeded(seed)
      -- Two platforms, over a pit that cannot be walked and a void.
      local zone = boxes.bake { { 0, -0.2, 0, 5, 0, 12 }, { 11, 0.8, 0, 16, 1, 12 }, { 7, -4, 3, 7.3, 0.5, 9 } }
      local fog, added = prowl.fog.new { zone = zone, cell_size = 0.4 }, {}
      local explorer = fog:add_explorer { position = { 2, 0, 6 }, radius = 30 }
      for step = 1, 8 do
        if step % 4 == 0 then
          table.remove(added, random.integer(1, #added)):remove()
        else
          local shape = { x = random.number(-8, 30), z = random.number(-8, 20), width = 3, height = 2 }
          added[#added + 1] = assert(zone:add_ground(shape, { height = random.number(-1, 3) }))
        end
        fog:update(0)
        local restored = assert(prowl.fog.decode(fog:encode(), { zone = zone }))
        local position = { zone:random_point { seed = step } }
        explorer:set_position(position)
        restored:get(explorer:id()):set_position(position)
        fog:update(0)
        restored:update(0)
        assert(fog:encode() == restored:encode(), ("seed %d, step %d"):format(seed, step))
      end
    end
  end)
end)
