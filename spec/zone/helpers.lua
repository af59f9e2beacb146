-- Random shapes and small 3D levels, for the specs of ground that changes.
local assert = require "luassert"
local prowl = require "prowl"
local helpers = {}

-- How many times over the seeded specs run.
helpers.ROUNDS = tonumber(os.getenv "PROWL_ROUNDS") or 1

function helpers.rectangle(x, y, width, height) return { x = x, y = y, width = width, height = height } end

function helpers.room(width, height, plan)
  plan = plan or {}
  plan.walkable = { helpers.rectangle(0, 0, width, height) }
  return assert(prowl.zone.from_shapes(plan))
end

function helpers.moved(shape, dx, dy)
  if not shape[1] then
    return { x = shape.x + dx, y = shape.y + dy, width = shape.width, height = shape.height, radius = shape.radius }
  end
  local points = {}
  for i = 1, #shape, 2 do
    points[i], points[i + 1] = shape[i] + dx, shape[i + 1] + dy
  end
  return points
end

-- On the lattice, shapes touch and overlap exactly.
function helpers.random_shape(random, size, on_lattice)
  local between, whole = random.number, random.integer
  if on_lattice then return helpers.rectangle(whole(0, size - 2), whole(0, size - 2), whole(1, 4), whole(1, 4)) end
  local x, y, form = between(0, size), between(0, size), random.number()
  if form < 0.3 then return { x = x, y = y, radius = between(0.6, 3) } end
  if form < 0.6 then return helpers.rectangle(x, y, between(0.5, 6), between(0.5, 6)) end
  return { x, y, x + between(2, 7), y + between(-1, 1), x + between(-1, 4), y + between(2, 7) }
end

-- Bakes closed boxes, each { x0, y0, z0, x1, y1, z1 } with y up.
function helpers.bake(boxes)
  local vertices, faces = {}, {}
  for _, box in ipairs(boxes) do
    local at = #vertices
    for i = 0, 7 do
      vertices[at + i + 1] = { box[i % 2 == 0 and 1 or 4], box[i % 4 < 2 and 2 or 5], box[i < 4 and 3 or 6] }
    end
    for a, b, c, d in ("3784 1265 1342 5687 1573 2486"):gmatch "(%d)(%d)(%d)(%d)" do
      faces[#faces + 1] = { at + tonumber(a), at + tonumber(b), at + tonumber(c), at + tonumber(d) }
    end
  end
  return assert(prowl.zone.bake({ vertices = vertices, faces = faces }, { radius = 0.3, height = 1.8, step = 0.4 }))
end

function helpers.length(zone, ...)
  local path = zone:find_path(...)
  return path and path:length()
end

-- The triangles as text, in an order that does not depend on their numbers.
function helpers.triangle_set(zone)
  local flat, size, lines = zone:triangles(), 3 * zone:info().dimensions, {}
  for first = 1, #flat, size do
    local numbers = {}
    for i = 1, size do
      numbers[i] = ("%.17g"):format(flat[first + i - 1] + 0.0)
    end
    lines[#lines + 1] = table.concat(numbers, " ")
  end
  table.sort(lines)
  return table.concat(lines, "\n")
end

return helpers
