-- Generated levels, and the trials that the specs and bench/squads.lua hold in them.
local new_random = require "spec.support.random"
local prowl = require "prowl"

local B = prowl.behaviour
local scenes = {}

local RADIUS, SPEED, SIGHT, DT = 0.3, 3, 8, 0.1

local function from_cells(cells)
  for y, row in ipairs(cells) do
    cells[y] = table.concat(row)
  end
  return assert(prowl.zone.from_grid(assert(prowl.grid.from_rows(cells)), { radius = RADIUS }))
end

local function filled(width, height, inside)
  local cells = {}
  for y = 1, height do
    cells[y] = {}
    for x = 1, width do
      cells[y][x] = (x == 1 or y == 1 or x == width or y == height) and "#" or inside
    end
  end
  return cells
end

scenes.levels = {}

---Rooms made by splitting a floor again and again, with one or two doorways in each wall.
function scenes.levels.offices(seed)
  local draw = new_random(seed)
  local cells = filled(draw.integer(36, 48), draw.integer(28, 36), ".")
  local doorways = {}
  local function split(left, top, right, bottom)
    local is_wide = right - left > bottom - top
    local low, high, first, last = top, bottom, left, right
    if is_wide then
      low, high, first, last = left, right, top, bottom
    end
    if high - low < 11 then return end
    local wall = draw.integer(low + 4, high - 4)
    for at = first, last do
      cells[is_wide and at or wall][is_wide and wall or at] = "#"
    end
    for _ = 1, draw.integer(1, 2) do
      doorways[#doorways + 1] = { is_wide, wall, draw.integer(first, last - 1) }
    end
    split(left, top, is_wide and wall - 1 or right, is_wide and bottom or wall - 1)
    split(is_wide and wall + 1 or left, is_wide and top or wall + 1, right, bottom)
  end
  split(2, 2, #cells[1] - 1, #cells - 1)
  for _, doorway in ipairs(doorways) do
    for at = doorway[3], doorway[3] + 1 do
      cells[doorway[1] and at or doorway[2]][doorway[1] and doorway[2] or at] = "."
    end
  end
  return from_cells(cells)
end

---Caves, grown from noise.
function scenes.levels.caves(seed)
  local draw, cells = new_random(seed), filled(50, 40, ".")
  for pass = 0, 3 do
    local grown = filled(50, 40, ".")
    for y = 2, 39 do
      for x = 2, 49 do
        local rock = 0
        for near = 0, 8 do
          rock = rock + (cells[y - 1 + math.floor(near / 3)][x - 1 + near % 3] == "#" and 1 or 0)
        end
        if pass == 0 and draw.chance(0.43) or rock >= 5 then grown[y][x] = "#" end
      end
    end
    cells = grown
  end
  return from_cells(cells)
end

---Houses and fences, scattered at any angle.
function scenes.levels.village(seed)
  local draw, obstacles = new_random(seed), {}
  for i = 1, 30 do
    local x, y, cosine, sine = draw.number(0, 42), draw.number(0, 42), prowl.math.direction(draw.number(0, math.pi))
    local along, across = draw.number(1, 3), draw.number(1, 2.5)
    if i % 5 == 0 then
      along, across = draw.number(4, 8), 0.2
    end
    obstacles[i] = {}
    for corner, signs in ipairs { { -1, -1 }, { 1, -1 }, { 1, 1 }, { -1, 1 } } do
      obstacles[i][2 * corner - 1] = x + signs[1] * along * cosine - signs[2] * across * sine
      obstacles[i][2 * corner] = y + signs[1] * along * sine + signs[2] * across * cosine
    end
  end
  local ground = { x = 0, y = 0, width = 42, height = 42 }
  return assert(prowl.zone.from_shapes { walkable = { ground }, obstacles = obstacles, radius = RADIUS })
end

---Chambers dug out of rock, each joined to the last by a corridor.
function scenes.levels.dungeon(seed)
  local draw, cells, last = new_random(seed), filled(56, 44, "#"), nil
  local function dig(left, top, right, bottom)
    for y = math.min(top, bottom), math.max(top, bottom) + 1 do
      for x = math.min(left, right), math.max(left, right) + 1 do
        cells[y][x] = "."
      end
    end
  end
  for _ = 1, 12 do
    local x, y = draw.integer(6, 50), draw.integer(6, 38)
    dig(x - draw.integer(1, 4), y - draw.integer(1, 4), x + draw.integer(1, 4), y + draw.integer(1, 4))
    if last then
      dig(x, y, last[1], y)
      dig(last[1], y, last[1], last[2])
    end
    last = { x, y }
  end
  return from_cells(cells)
end

local function new_world(zone, seed, sight)
  local defaults = { radius = RADIUS, speed = SPEED, sight = sight }
  local world = prowl.world.new { zone = zone, seed = seed, defaults = defaults, forget = 600 }
  world:on("script_error", function(_, message, traceback) error(message .. "\n" .. traceback) end)
  return world
end

-- Two points, the second of which is a walk of `least` to `most` from the first, and out of its sight if `is_hidden`.
local function two_points(zone, draw, least, most, is_hidden)
  for _ = 1, 1000 do
    local first = { zone:random_point { seed = draw.integer(1, 1e9) } }
    local second = { zone:random_point { near = first, radius = most, seed = draw.integer(1, 1e9) } }
    local length = assert(zone:find_path(first, second)):length()
    if length >= least and length <= most and not (is_hidden and zone:can_see(first, second)) then
      return first, second
    end
  end
  error "the level has no such points"
end

local function beside(zone, draw, point)
  for _ = 1, 100 do
    local other = { zone:random_point { near = point, radius = 1.5, seed = draw.integer(1, 1e9) } }
    if zone:can_walk(point, other) then return other end
  end
  return point
end

---A hider sees four guards, who are told where it was a few seconds later. It keeps out of sight of those that it
---has seen. Gives the seconds until one of them sees it, up to `limit`.
---@param way "together"|"apart"|"alone" one squad, four squads of one, or none
function scenes.search(zone, seed, way, limit, options)
  local draw, world = new_random(seed), new_world(zone, seed, { radius = SIGHT, angle = math.rad(110) })
  local start, lair = two_points(zone, draw, 9, 15, true)
  local hider =
    assert(world:spawn { position = lair, team = 2, sight = { radius = SIGHT }, behaviour = B.hide(), ignored = true })
  local guards, job =
    {}, B.priority {
      B.search(way ~= "alone" and { duration = limit, exits = options and options.exits } or nil),
      B.wander { radius = 100, wait = 0 },
    }
  for i = 1, 4 do
    local squad = way == "together" and "watch" or way == "apart" and "watch " .. i
    guards[i] = assert(world:spawn { position = beside(zone, draw, start), squad = squad })
    hider:inform(guards[i])
  end
  for _ = 1, 3 / DT do
    world:update(DT)
  end
  hider:set { ignored = false }
  for _, guard in ipairs(guards) do
    guard:set_behaviour(job)
    guard:inform(hider, { point = lair, age = 3 })
  end
  local is_found = false
  world:on("spotted", function(npc) is_found = is_found or npc ~= hider end)
  while not is_found and world:time() < 3 + limit do
    world:update(DT)
  end
  return world:time() - 3, world
end

-- Whether `count` of some bearings, in rising order, are all at least 60 degrees apart.
local function has_room(bearings, count)
  for first = 1, #bearings do
    local last, found = bearings[first], 1
    for at = first + 1, #bearings do
      if bearings[at] - last >= 60 and bearings[first] + 360 - bearings[at] >= 60 then
        last, found = bearings[at], found + 1
      end
    end
    if found >= count then return true end
  end
  return false
end

---Guards who start side by side flank a target. Gives whether the scene allows them all to see it from the flanking
---distance, 60 degrees apart; and the least angle between them as they arrive, which is 0 if one does not.
function scenes.flank(zone, seed, count)
  local draw, world = new_random(seed), new_world(zone, seed, { radius = SIGHT })
  local start, place = two_points(zone, draw, 7, 15)
  local target, bearings = assert(world:spawn { position = place, team = 2 }), {}
  for degrees = 0, 358, 2 do
    local x, y = prowl.math.direction(math.rad(degrees))
    local point = { place[1] + x * SIGHT / 2, place[2] + y * SIGHT / 2 }
    if zone:contains(point) and zone:can_see(point, place) and zone:reachable(start, point) then
      bearings[#bearings + 1] = degrees
    end
  end
  local arrivals = {}
  local function arrive(npc)
    local x, y = npc:position()
    arrivals[#arrivals + 1] = zone:can_see(npc, target, { radius = RADIUS })
        and prowl.math.heading(x - place[1], y - place[2])
      or nil
  end
  local job = B.sequence { B.flank(), B.action(arrive) }
  for _ = 1, count do
    assert(world:spawn { position = beside(zone, draw, start), squad = "watch", behaviour = job }):inform(target)
  end
  while #arrivals < count and world:time() < 60 do
    world:update(DT)
  end
  table.sort(arrivals)
  local least = #arrivals < count and 0 or arrivals[1] + 2 * math.pi - arrivals[count]
  for i = 2, #arrivals do
    least = math.min(least, arrivals[i] - arrivals[i - 1])
  end
  return has_room(bearings, count), math.deg(least), world
end

return scenes
