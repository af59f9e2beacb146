-- The levels of random worlds. Each covers about 20 by 7, and gives points and shapes on a floor that it picks.
local boxes = require "spec.support.boxes"
local levels = require "spec.support.levels"
local meshes = require "spec.support.meshes"
local prowl = require "prowl"
local testing = require "prowl.testing"

local random_levels = {}

local STOREY = 3

local function flat(map)
  local level = {}
  function level.zone() return testing.scene(map, { fog = false }).zone end
  function level.point(x, y) return { x, y } end
  function level.box(x, y, width, height) return { x = x, y = y, width = width, height = height } end
  function level.ground(x, y, width, height) return level.box(x, y, width, height), {} end
  function level.piece()
    local plan = { walkable = { level.box(0, 0, 3, 3) }, radius = 0.3 }
    return assert(prowl.zone.from_shapes(plan))
  end
  return level
end

-- An upper floor lies over the first ten of its length. Which floor a point is on follows from its digits.
local function with_floors(up, make_zone)
  local level = { is_3d = true, zone = make_zone }
  local function floor_at(x) return x < 9 and math.floor(x * 1000) % 3 == 1 and STOREY or 0 end
  local function place(x, y, height) return up == "y" and { x, height, y } or { x, y, height } end
  function level.point(x, y) return place(x, y, floor_at(x)) end
  function level.box(x, y, width, height)
    local shape = { x = x, [up == "y" and "z" or "y"] = y, width = width, height = height }
    if math.floor(x * 100) % 4 > 0 then
      shape.bottom, shape.top = floor_at(x), floor_at(x) + 2
    end
    return shape
  end
  function level.ground(x, y, width, height)
    local shape, kind = level.box(x, y, width, height), math.floor(y * 1000) % 3
    shape.bottom, shape.top = nil, nil
    return shape, kind < 2 and { height = kind * STOREY } or { from = place(x, y, STOREY), to = place(x + width, y, 2) }
  end
  function level.piece()
    local corners = { place(0.3, 0.3, 0), place(2.7, 0.3, 0), place(2.7, 2.7, 0), place(0.3, 2.7, 0) }
    return meshes.loose({ corners }, { inset = 0.3, up = up })
  end
  return level
end

-- A ramp runs along the far side, from the end of the upper floor down to the lower.
local function storeys(up)
  local slab = meshes.slab
  local faces = {
    slab(1, 1, 17, 6, 0),
    slab(17, 1, 20, 6, 0),
    slab(17, 6, 20, 7, 0),
    slab(17, 7, 20, 9, 0),
    slab(10, 7, 17, 9, STOREY, 0),
    slab(1, 7, 10, 9, STOREY),
    slab(1, 1, 10, 7, STOREY),
  }
  for _, face in ipairs(up == "z" and faces or {}) do
    for _, corner in ipairs(face) do
      corner[2], corner[3] = corner[3], corner[2]
    end
  end
  return meshes.loose(faces, { inset = 0.3, up = up })
end

local function bake_house()
  local list = {
    { 0, -0.2, 1, 21, 0, 10 },
    { 0, STOREY - 0.2, 1, 10, STOREY, 10 },
    { 10.2, 0, 1, 10.6, 2.8, 5.5 },
    { 13, 0, 4, 13.6, 0.9, 6 },
  }
  for step = 0, 8 do
    list[#list + 1] = { 10 + 0.7 * step, 0, 8, 10.7 + 0.7 * step, STOREY - 0.3 * (step + 1), 10 }
  end
  return boxes.bake(list)
end

random_levels.flat = { flat(levels.yard), flat(levels.rooms) }
random_levels.with_floors = {
  with_floors("y", function() return storeys "y" end),
  with_floors("z", function() return storeys "z" end),
  with_floors("y", bake_house),
  with_floors("y", function() return assert(prowl.zone.decode(bake_house():encode())) end),
}
random_levels.with_floors[3].can_rebake = true

return random_levels
