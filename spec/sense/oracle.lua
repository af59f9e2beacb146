-- Sight the slow way: a segment against every triangle or rectangle.
local oracle = {}

function oracle.read_obj(path)
  local level = { vertices = {}, faces = {} }
  for line in io.lines(path) do
    local kind, rest = line:match "^([vf]) (.*)"
    local numbers = {}
    for word in (rest or ""):gmatch "([^%s/]+)%S*" do
      numbers[#numbers + 1] = tonumber(word)
    end
    if kind then table.insert(kind == "v" and level.vertices or level.faces, numbers) end
  end
  return level
end

-- Six times the signed volume of a tetrahedron.
local function volume(a, b, c, d)
  local dx, dy, dz = d[1] - a[1], d[2] - a[2], d[3] - a[3]
  local bx, by, bz, cx, cy, cz = b[1] - a[1], b[2] - a[2], b[3] - a[3], c[1] - a[1], c[2] - a[2], c[3] - a[3]
  return dx * (by * cz - bz * cy) + dy * (bz * cx - bx * cz) + dz * (bx * cy - by * cx)
end

-- The faces must be convex.
function oracle.triangles(level)
  local triangles, at = {}, level.vertices
  for _, face in ipairs(level.faces) do
    for i = 3, #face do
      triangles[#triangles + 1] = { at[face[1]], at[face[i - 1]], at[face[i]] }
    end
  end
  return triangles
end

-- The share of the way from one point to another at which the first triangle is met, or nil.
function oracle.first_hit(triangles, from, to)
  local first
  for i = 1, #triangles do
    local a, b, c = triangles[i][1], triangles[i][2], triangles[i][3]
    local above, below = volume(a, b, c, from), volume(a, b, c, to)
    if above * below < 0 then
      local u, v, w = volume(from, to, a, b), volume(from, to, b, c), volume(from, to, c, a)
      if math.min(u, v, w) >= 0 or math.max(u, v, w) <= 0 then first = math.min(first or 1, above / (above - below)) end
    end
  end
  return first
end

local function is_beside(triangle, axis, a, b)
  local p, q, r = triangle[1][axis], triangle[2][axis], triangle[3][axis]
  return math.max(p, q, r) < math.min(a[axis], b[axis]) - 0.3 or math.min(p, q, r) > math.max(a[axis], b[axis]) + 0.3
end

-- Gives a function of an eye and the feet of a body 1.8 high and 0.6 wide: true if all of it shows, false if none of it
-- does, and else nil.
function oracle.judge(level)
  local triangles = oracle.triangles(level)
  return function(eye, feet)
    local near, open, hidden = {}, false, false
    for _, triangle in ipairs(triangles) do
      if not (is_beside(triangle, 1, eye, feet) or is_beside(triangle, 3, eye, feet)) then
        near[#near + 1] = triangle
      end
    end
    for _, up in ipairs { 1.8, 0.2, 1, 1.4, 0.6 } do
      for _, aside in ipairs { { 0.28, 0 }, { -0.28, 0 }, { 0, 0.28 }, { 0, -0.28 } } do
        local hit = oracle.first_hit(near, eye, { feet[1] + aside[1], feet[2] + up, feet[3] + aside[2] })
        open, hidden = open or not hit, hidden or hit ~= nil
        if open and hidden then return nil end
      end
    end
    return open
  end
end

-- The share of a 2D segment at which it first enters one of the rectangles, or nil.
function oracle.first_rectangle(rectangles, from, to)
  local first
  for i = 1, #rectangles do
    local box, dx, dy = rectangles[i], to[1] - from[1], to[2] - from[2]
    local x0, x1 = (box.x - from[1]) / dx, (box.x + box.width - from[1]) / dx
    local y0, y1 = (box.y - from[2]) / dy, (box.y + box.height - from[2]) / dy
    local enters = math.max(0, math.min(x0, x1), math.min(y0, y1))
    if enters < math.min(1, math.max(x0, x1), math.max(y0, y1)) then first = math.min(first or 1, enters) end
  end
  return first
end

-- A random point of a square that is in none of the rectangles.
function oracle.free_point(random, rectangles, size)
  while true do
    local point = { random.number(0, size), random.number(0, size) }
    if not oracle.first_rectangle(rectangles, point, { point[1] + 1e-3, point[2] + 1e-3 }) then return point end
  end
end

function oracle.distance(a, b)
  local dz = (a[3] or 0) - (b[3] or 0)
  return math.sqrt((a[1] - b[1]) ^ 2 + (a[2] - b[2]) ^ 2 + dz ^ 2)
end

return oracle
