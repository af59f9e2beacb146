-- Random meshes of cells, and a slow, obvious shortest path on them that shares nothing with Prowl.
-- Coordinates are multiples of 1/64, so that the oracle's arithmetic is exact.
local maze = {}

local function orient(a, b, c) return (b[1] - a[1]) * (c[2] - a[2]) - (b[2] - a[2]) * (c[1] - a[1]) end
local function distance(a, b) return math.sqrt((a[1] - b[1]) ^ 2 + (a[2] - b[2]) ^ 2) end
maze.distance = distance

-- With `jitter` the vertices leave their lattice; without, most of them are in line with many others.
-- `blocked` is the share of the cells that are, or a function that says whether one is.
function maze.new(random, size, blocked, jitter)
  local level = { vertices = {}, faces = {}, walls = {}, turns = {}, pinches = {}, size = size }
  local function number(x, y) return y * (size + 1) + x + 1 end
  local function shift() return jitter and random.integer(-12, 12) / 64 or 0 end
  local open = {}
  local function is_open(x, y) return x >= 0 and y >= 0 and x < size and y < size and open[number(x, y)] end
  for y = 0, size do
    for x = 0, size do
      level.vertices[number(x, y)] = { x + shift(), y + shift() }
      if type(blocked) == "function" then
        open[number(x, y)] = not blocked(x, y)
      else
        open[number(x, y)] = (x == 0 and y == 0) or not random.chance(blocked)
      end
    end
  end
  for y = 0, size do
    for x = 0, size do
      local a, b, c, d = number(x, y), number(x + 1, y), number(x + 1, y + 1), number(x, y + 1)
      local here, west, south, across = is_open(x, y), is_open(x - 1, y), is_open(x, y - 1), is_open(x - 1, y - 1)
      if here then
        local halves = random.chance(0.5) and { { a, b, c }, { a, c, d } } or { { a, b, d }, { b, c, d } }
        level.faces[#level.faces + 1], level.faces[#level.faces + 2] = halves[1], halves[2]
      end
      if here ~= south then level.walls[#level.walls + 1] = { level.vertices[a], level.vertices[b] } end
      if here ~= west then level.walls[#level.walls + 1] = { level.vertices[a], level.vertices[d] } end
      if here == across and west == south and here ~= west then
        level.pinches[#level.pinches + 1] = level.vertices[a]
      elseif here ~= west or here ~= south or here ~= across then
        level.turns[#level.turns + 1] = level.vertices[a]
      end
    end
  end
  return level
end

function maze.holds(level, point)
  for _, face in ipairs(level.faces) do
    local a, b, c = level.vertices[face[1]], level.vertices[face[2]], level.vertices[face[3]]
    if orient(a, b, point) >= 0 and orient(b, c, point) >= 0 and orient(c, a, point) >= 0 then return true end
  end
  return false
end

local function is_between(a, b, point)
  return orient(a, b, point) == 0 and (a[1] - point[1]) * (b[1] - point[1]) + (a[2] - point[2]) * (b[2] - point[2]) < 0
end

function maze.is_clear(level, a, b)
  for _, wall in ipairs(level.walls) do
    if
      orient(a, b, wall[1]) * orient(a, b, wall[2]) < 0
      and orient(wall[1], wall[2], a) * orient(wall[1], wall[2], b) < 0
    then
      return false
    end
  end
  for _, pinch in ipairs(level.pinches) do
    if is_between(a, b, pinch) then return false end
  end
  for _, turn in ipairs(level.turns) do
    if is_between(a, b, turn) then return maze.is_clear(level, a, turn) and maze.is_clear(level, turn, b) end
  end
  return maze.holds(level, { (a[1] + b[1]) / 2, (a[2] + b[2]) / 2 })
end

-- Often on an edge or a vertex, but never where two cells only touch.
function maze.point(level, random)
  while true do
    local grain = random.pick { 1, 2, 64 }
    local point = { random.integer(0, level.size * grain) / grain, random.integer(0, level.size * grain) / grain }
    if random.chance(0.1) then point = random.pick(level.turns) end
    local is_pinch = false
    for _, pinch in ipairs(level.pinches) do
      is_pinch = is_pinch or distance(pinch, point) == 0
    end
    if not is_pinch and maze.holds(level, point) then return point end
  end
end

-- Dijkstra over every pair of `points` and turns. Gives a function from two of `points` to the cost, or math.huge.
-- `links` lists { from =, to =, cost =, both_ways = } between some of `points`.
function maze.oracle(level, points, links)
  local nodes, costs = {}, {}
  for _, list in ipairs { points, level.turns } do
    for _, point in ipairs(list) do
      if not costs[point] then
        nodes[#nodes + 1], costs[point] = point, {}
      end
    end
  end
  for i, a in ipairs(nodes) do
    for j = 1, i - 1 do
      if maze.is_clear(level, a, nodes[j]) then
        costs[a][nodes[j]], costs[nodes[j]][a] = distance(a, nodes[j]), distance(a, nodes[j])
      end
    end
  end
  for _, link in ipairs(links or {}) do
    costs[link.from][link.to] = math.min(link.cost, costs[link.from][link.to] or math.huge)
    if link.both_ways then costs[link.to][link.from] = math.min(link.cost, costs[link.to][link.from] or math.huge) end
  end

  local function spread(from)
    local open, closed = { [from] = 0 }, {}
    while next(open) do
      local nearest = next(open)
      for node, cost in pairs(open) do
        if cost < open[nearest] then nearest = node end
      end
      closed[nearest], open[nearest] = open[nearest], nil
      for node, cost in pairs(costs[nearest]) do
        if not closed[node] then open[node] = math.min(open[node] or math.huge, closed[nearest] + cost) end
      end
    end
    return closed
  end
  local spreads = {}
  return function(from, to)
    spreads[from] = spreads[from] or spread(from)
    return spreads[from][to] or math.huge
  end
end

function maze.points(level, random, count)
  local points = {}
  for i = 1, count do
    points[i] = maze.point(level, random)
  end
  return points
end

-- A Path's points, each as an array.
function maze.waypoints(path)
  local points = {}
  for i = 1, #path do
    points[i] = { path:point(i) }
  end
  return points
end

return maze
