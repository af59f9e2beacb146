-- Behaviours that choose a place with a position query, reserve it, and go there.
local check = require "prowl.check"
local motion = require "prowl.behaviour.motion"
local options = require "prowl.behaviour.options"
local positions = require "prowl.squad.positions"
local query = require "prowl.squad.query"
local senses = require "prowl.world.senses"
local space = require "prowl.world.space"
local tree = require "prowl.behaviour.tree"

local position = {}
local here = {}

local FRESH_SECONDS = 3 -- how long a hostile that is out of sight is still worth taking a place against
local RETRY_SECONDS, KEEP_SECONDS = 1, 0.7

-- Makes a kind whose tasks have a query's `run`, and a `goal` once that has a winner.
local function placing_kind(name, is_reaction, fields)
  fields.run, fields.goal, fields.anchor, fields.arrived, fields.retry_at = {}, {}, {}, false, 0
  fields.chosen_at = 0
  local kind = tree.kind { name = name, is_reaction = is_reaction, fields = fields }
  function kind.stop(task, npc)
    if npc.spot[1] and task.goal[1] and space.distance(npc.spot, task.goal) == 0 then npc.spot[1] = nil end
    task.run.is_under_way = false
  end
  return kind
end

-- A failure is not tried again for a while. Gives "success" once the task has a goal, which it reserves.
local function choose(task, npc, spec)
  local now = npc.world.now
  if now < task.retry_at - tree.INSTANT then return "failure", "no_position", task.retry_at - now end
  local status, reason = query.advance(task.run, npc, spec)
  if status == "running" then return status, "choosing a place" end
  if status == "failure" then
    task.retry_at = reason == "no_position" and now + RETRY_SECONDS or 0
    return status, reason, motion.REST
  end
  task.arrived, task.chosen_at = false, now
  space.copy(npc.spot, query.candidate(npc, task.run, task.run.best, task.goal))
  return status
end

local function drop_goal(task, npc)
  task.node.kind.stop(task, npc)
  task.goal[1], task.arrived = nil, false
end

-- A place is given up once the target has moved a fair way from where it was when that was chosen.
local function follow_target(task, npc, news, slack)
  local is_due = task.goal[1] and npc.world.now >= task.chosen_at + KEEP_SECONDS
  if is_due and space.distance(news.point, task.anchor) > slack then drop_goal(task, npc) end
end

local function go(task, npc, point)
  space.copy(npc.spot, task.goal)
  local status, state = motion.go(task, npc, point or task.goal)
  if status ~= "failure" then return status end
  task.retry_at = npc.world.now + RETRY_SECONDS
  drop_goal(task, npc)
  return status, state
end

local function fresh_target(npc, seconds)
  local news = senses.target(npc, senses.SURE)
  return news and npc.world.now - news.sensed_at <= seconds and news or nil
end

local function need_target(_, npc)
  if not fresh_target(npc, FRESH_SECONDS) then return "no_target", senses.rest(npc) end
end

local function eye_of(npc, news)
  return (select(2, npc.world.perception:heights(news.subject.slot, news.subject.agent:radius())))
end

-- The share of the NPC that the hostile would see at a point.
local function exposure(npc, news, point)
  local at = news.point
  return npc.world.perception:exposure_at(
    npc.slot,
    point[1],
    point[2],
    point[3],
    eye_of(npc, news),
    at[1],
    at[2],
    at[3]
  )
end

local Position = placing_kind("position", false, {})

function Position.start(task) task.goal[1] = nil end

function Position.update(task, npc)
  if not task.goal[1] then
    local status, detail, rests = choose(task, npc, task.node)
    if status ~= "success" then return status, detail, rests end
  end
  if task.node.store then
    local kept = npc.memory[task.node.store]
    npc.memory[task.node.store] = space.copy(type(kept) == "table" and not getmetatable(kept) and kept or {}, task.goal)
    return "success"
  end
  local status, state = go(task, npc)
  return status, state or "walking", status == "running" and math.huge or nil
end

---@class prowl.PositionOptions
---@field points? "lattice"|"ring"|"cover"|"path"|string|prowl.Point[] the candidates
---@field around? "self"|"target"|"leader"|"noise"|string|prowl.Point
---@field radius? number
---@field inner? number for three rings, the radius of the smallest
---@field count? integer on a ring or a path
---@field spacing? number of a lattice
---@field from? string|prowl.Point what cover hides from
---@field tests? prowl.PositionTest[]
---@field store? string put the winner in this field of the NPC's memory, and stay
---@field pace? number

---Finds the candidate with the best score, reserves it, and walks there.
---@param given prowl.PositionOptions
---@return prowl.Behaviour
function position.position(given)
  local schema = "points:route around:place radius:length inner:length count:count "
    .. "spacing:length from:place tests:table store:name pace:pace"
  local node = options.read("position", given, schema)
  local most = math.max(node.count or 0, type(node.points) == "table" and #node.points or 0)
  check.that("behaviour.position", "count", most, most <= query.MOST_CANDIDATES, "at most " .. query.MOST_CANDIDATES)
  node.tests = positions.read_tests(node.tests or {})
  return tree.new(Position, node)
end

-- The queries below are filled in for an NPC just before each use.
local IN_SIGHT = { "sight", min = 0.5, weight = 1 }

local FLANK = {
  points = "ring",
  around = "target",
  tests = {
    IN_SIGHT,
    { "angle", weight = 8, from = math.rad(55), to = math.rad(70) },
    { "angle", weight = 2, to = math.rad(120) },
    { "behind", weight = 1, to = math.rad(120) },
    { "distance", of = "target", weight = 1 },
    { "walk", weight = -2 },
    { "exposure", weight = -0.5 },
  },
}

local Flank = placing_kind("flank", true, { route = {}, legs = 0, leg = 1 })

function Flank.start(task, npc)
  if not task.arrived or motion.distance(npc, task.goal) > 3 * npc.agent:radius() then drop_goal(task, npc) end
  return need_target(task, npc)
end

local function follow_route(task, npc)
  local route = task.route
  while task.leg < task.legs do
    space.set(here, route[6 * task.leg - 5], route[6 * task.leg - 4], task.goal[3] and route[6 * task.leg - 3])
    local is_past = motion.distance(npc, here) < 5 * npc.agent:radius() and npc.world.zone:can_walk(npc.agent, here)
    if not is_past and motion.go(task, npc, here) == "running" then
      space.copy(npc.spot, task.goal)
      return "running"
    end
    task.leg = task.leg + 1
  end
  return go(task, npc)
end

function Flank.update(task, npc)
  local world, distance = npc.world, task.node.distance or npc.range / 2
  local news = fresh_target(npc, task.goal[1] and math.huge or FRESH_SECONDS)
  if not news then return "failure", "no_target" end
  follow_target(task, npc, news, distance / 2)
  if not task.goal[1] then
    local eye, at, goal = eye_of(npc, news), space.copy(task.anchor, news.point), task.goal
    FLANK.radius, FLANK.inner, FLANK.tests[5].to, FLANK.tests[6].to = distance, distance / 2, distance, 12 * distance
    local status, detail, rests = choose(task, npc, FLANK)
    if status ~= "success" then return status, detail, rests end
    world.cover_searches, task.leg = world.cover_searches - 2, 1
    task.legs =
      world.perception:find_detour(npc.slot, task.route, distance, goal[1], goal[2], goal[3], eye, at[1], at[2], at[3])
  end
  if not task.arrived then
    local status, state = follow_route(task, npc)
    if status ~= "success" then
      return status, state or "going round", status == "running" and motion.REST / 2 or nil
    end
  end
  task.arrived = true
  motion.stand(task, npc)
  npc.agent:face(task.anchor)
  return "success", "in place", motion.REST
end

---Goes round the target to a place that sees it from another side than its friends do. Succeeds on getting there.
---@param given? { distance: number?, pace: number? }
---@return prowl.Behaviour
function position.flank(given) return tree.new(Flank, options.read("flank", given, "distance:length pace:pace")) end

local SURROUND = {
  points = "ring",
  around = "target",
  tests = { IN_SIGHT, { "angle", weight = 4, reserved = true }, { "walk", weight = -1 } },
}

local Surround = placing_kind("surround", true, { route = {}, legs = 0, leg = 1 })

function Surround.start(task, npc)
  drop_goal(task, npc)
  return need_target(task, npc)
end

local function count_attackers(npc, point)
  local count = 1
  for _, other in ipairs(npc.member and npc.member.squad or npc.world.npcs) do
    local is_near = other ~= npc
      and not other.removed
      and other.team == npc.team
      and motion.distance(other, point) <= 2 * other.range
    if is_near and not (other.member and other.member.engages) then count = count + 1 end
  end
  return count
end

function Surround.update(task, npc)
  local distance = task.node.distance or npc.range / 3
  local news = fresh_target(npc, FRESH_SECONDS)
  if not news then return "failure", "lost" end
  follow_target(task, npc, news, distance / 3)
  if not task.goal[1] then
    local eye, at, goal = eye_of(npc, news), space.copy(task.anchor, news.point), task.goal
    SURROUND.radius, SURROUND.tests[2].to = distance, 1.99 * math.pi / math.max(count_attackers(npc, at), 2)
    local status, detail, rests = choose(task, npc, SURROUND)
    if status ~= "success" then return status, detail, rests end
    task.leg, npc.world.cover_searches = 1, npc.world.cover_searches - 2
    task.legs = npc.world.perception:find_detour(
      npc.slot,
      task.route,
      distance,
      goal[1],
      goal[2],
      goal[3],
      eye,
      at[1],
      at[2],
      at[3]
    )
  end
  if task.arrived and motion.distance(npc, task.goal) <= 3 * npc.agent:radius() then
    space.copy(npc.spot, task.goal)
    motion.stand(task, npc)
    npc.agent:face(news.point)
    return "running", "in place", motion.REST
  end
  local status, state = follow_route(task, npc)
  task.arrived = status == "success"
  return status == "failure" and status or "running",
    state or "going round",
    status == "running" and motion.REST / 2 or nil
end

---Takes a place in a ring round the target, evenly with its friends, and keeps it while the target is known.
---@param given? { distance: number?, pace: number? }
---@return prowl.Behaviour
function position.surround(given)
  return tree.new(Surround, options.read("surround", given, "distance:length pace:pace"))
end

local BAND = { "distance", of = "target", weight = 1, curve = "bell" }
local KEEP_DISTANCE =
  { points = "ring", around = "target", tests = { BAND, { "sight", weight = 4 }, { "walk", weight = -6 } } }

local KeepDistance = placing_kind("keep_distance", true, {})

KeepDistance.start = Surround.start

function KeepDistance.update(task, npc)
  local node, news = task.node, fresh_target(npc, FRESH_SECONDS)
  if not news then return "failure", "lost" end
  local most = node.max or math.max(0.8 * npc.range, 1.5 * (node.min or 0))
  local least = node.min or most / 2
  follow_target(task, npc, news, (most - least) / 2)
  local gap = motion.distance(npc, news.point)
  if
    not task.goal[1]
    and gap >= least
    and gap <= most
    and (task.arrived or exposure(npc, news, space.set(here, npc.agent:position())) >= 0.5)
  then
    task.run.is_under_way = false
    motion.stand(task, npc)
    npc.agent:face(news.point)
    task.arrived = task.arrived and space.distance(news.point, task.anchor) <= (most - least) / 2
    return "running", "in range", motion.REST
  end
  if not task.goal[1] then
    space.copy(task.anchor, news.point)
    KEEP_DISTANCE.radius, KEEP_DISTANCE.inner = most - (most - least) / 6, least + (most - least) / 6
    BAND.min, BAND.max, BAND.from, BAND.to = least, most, least, most
    local status, detail, rests = choose(task, npc, KEEP_DISTANCE)
    if status ~= "success" then return status, detail, rests end
  end
  local status, state = go(task, npc)
  if status == "success" then
    drop_goal(task, npc)
    task.arrived = true
  end
  return status == "failure" and status or "running",
    state or gap < least and "backing off" or "moving",
    status == "running" and motion.REST or nil
end

---Stays between two distances from the target, in sight of it where it can.
---@param given? { min: number?, max: number?, pace: number? }
---@return prowl.Behaviour
function position.keep_distance(given)
  local node = options.read("keep_distance", given, "min:length max:length pace:pace")
  check.that("behaviour.keep_distance", "max", node.max, (node.max or math.huge) > (node.min or 0), "more than 'min'")
  return tree.new(KeepDistance, node)
end

local TOO_NEAR = { "distance", of = "target", weight = 3 }
local COVER = {
  points = "cover",
  tests = {
    { "peek", weight = 2 },
    TOO_NEAR,
    { "friends", weight = 0.5 },
    { "walk", weight = -4 },
    { "exposure", weight = -1 },
  },
}

local TakeCover = placing_kind("take_cover", true, { peek = {}, is_peeking = false, until_time = 0 })

function TakeCover.start(task, npc)
  drop_goal(task, npc)
  if not senses.target(npc, senses.SURE) then return "no_threat", senses.rest(npc) end
end

function TakeCover.update(task, npc)
  local node, now, news = task.node, npc.world.now, senses.target(npc, senses.SURE)
  if not news then return "success", "safe" end
  if task.goal[1] and exposure(npc, news, task.goal) > 0 then drop_goal(task, npc) end
  if not task.goal[1] then
    COVER.radius, TOO_NEAR.to = node.range or npc.range, npc.range / 2
    local status, detail, rests = choose(task, npc, COVER)
    if status ~= "success" then return status, status == "failure" and "no_cover" or detail, rests end
    query.candidate(npc, task.run, task.run.best, task.peek, true)
    task.is_peeking, news = false, senses.target(npc, senses.SURE) --[[@as prowl.News]]
  end
  local can_peek = node.peek ~= 0 and space.distance(task.peek, task.goal) > 0
  if task.arrived and now >= task.until_time - tree.INSTANT and can_peek then
    task.arrived, task.is_peeking = false, not task.is_peeking
  end
  if not task.arrived then
    local status, state = go(task, npc, task.is_peeking and task.peek)
    if status ~= "success" then
      return status,
        state or task.is_peeking and "leaning out" or "going to cover",
        status == "running" and motion.REST or nil
    end
    task.arrived, task.until_time = true, now + (task.is_peeking and (node.peek or 1) or node.wait or 2)
    if task.is_peeking then npc.world:post("peeked", npc, news.subject) end
  end
  space.copy(npc.spot, task.goal)
  motion.stand(task, npc)
  npc.agent:face(news.point)
  return "running",
    task.is_peeking and "peeking" or "in cover",
    can_peek and math.min(task.until_time - now, motion.REST) or motion.REST
end

---Hides from the target nearby, and steps out now and then to look. Succeeds once the target is forgotten.
---@param given? { range: number?, wait: number?, peek: number?, pace: number? }
---@return prowl.Behaviour
function position.take_cover(given)
  return tree.new(TakeCover, options.read("take_cover", given, "range:length wait:seconds peek:seconds pace:pace"))
end

return position
