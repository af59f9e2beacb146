-- Small levels made of boxes and rectangles.
local prowl = require "prowl"

local boxes = { FLOOR = { 0, -0.2, 0, 20, 0, 10 }, AGENT = { radius = 0.3, height = 1.8, step = 0.4 } }

local SIDES = { { 3, 7, 8, 4 }, { 1, 2, 6, 5 }, { 1, 3, 4, 2 }, { 5, 6, 8, 7 }, { 1, 5, 7, 3 }, { 2, 4, 8, 6 } }

-- Each box is its least x, y and z and then its greatest, with y up.
function boxes.geometry(list)
  local level = { vertices = {}, faces = {} }
  for _, box in ipairs(list) do
    local first = #level.vertices
    for z = 3, 6, 3 do
      for y = 2, 5, 3 do
        table.insert(level.vertices, { box[1], box[y], box[z] })
        table.insert(level.vertices, { box[4], box[y], box[z] })
      end
    end
    for _, side in ipairs(SIDES) do
      table.insert(level.faces, { first + side[1], first + side[2], first + side[3], first + side[4] })
    end
  end
  return level
end

function boxes.bake(list) return assert(prowl.zone.bake(boxes.geometry(list), boxes.AGENT)) end

-- Two floors, 3 apart and not joined, and any further boxes.
function boxes.storeys(...) return boxes.bake { boxes.FLOOR, { 0, 2.8, 0, 20, 3, 10 }, ... } end

function boxes.rectangle(left, top, right, bottom)
  return { x = left, y = top, width = right - left, height = bottom - top }
end

function boxes.field(width, height, obstacles, radius)
  local walkable = { boxes.rectangle(0, 0, width, height) }
  return assert(prowl.zone.from_shapes { walkable = walkable, obstacles = obstacles, radius = radius })
end

-- Rectangles at random in a square, which may overlap.
function boxes.scatter(random, count, size, longest)
  local list = {}
  for i = 1, count do
    local x, y = random.number(0, size), random.number(0, size)
    list[i] = boxes.rectangle(x, y, x + random.number(0.2, longest), y + random.number(0.2, longest))
  end
  return list
end

return boxes
