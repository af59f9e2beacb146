-- Going to the place that a position query finds: any query, one at a distance, and one in cover.
local check = require "prowl.check"
local motion = require "prowl.behaviour.motion"
local placing = require "prowl.behaviour.placing"
local positions = require "prowl.squad.positions"
local query = require "prowl.squad.query"
local reader = require "prowl.behaviour.options"
local senses = require "prowl.world.senses"
local space = require "prowl.world.space"
local tree = require "prowl.behaviour.tree"

local position = {}
local here = {}

local Position = placing.kind("position", false, {})

function Position.start(task) task.goal[1] = nil end

function Position.update(task, npc)
  if not task.goal[1] then
    local status, detail, rests = placing.choose(task, npc, task.node)
    if status ~= "success" then return status, detail, rests end
  end
  if task.node.store then
    local kept = npc.memory[task.node.store]
    npc.memory[task.node.store] = space.copy(type(kept) == "table" and not getmetatable(kept) and kept or {}, task.goal)
    return "success"
  end
  local status, state = placing.go(task, npc)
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
---@param options prowl.PositionOptions
---@return prowl.Behaviour
function position.position(options)
  local schema = "points:route around:place radius:length inner:length count:count "
    .. "spacing:length from:place tests:table store:name pace:pace"
  local node = reader.read("position", options, schema)
  local most = math.max(node.count or 0, type(node.points) == "table" and #node.points or 0)
  check.that("behaviour.position", "count", most, most <= query.MOST_CANDIDATES, "at most " .. query.MOST_CANDIDATES)
  node.tests = positions.read_tests(node.tests or {})
  return tree.new(Position, node)
end

-- The queries below are filled in for an NPC just before each use.
local BAND = { "distance", of = "target", weight = 1, curve = "bell" }
local KEEP_DISTANCE =
  { points = "ring", around = "target", tests = { BAND, { "sight", weight = 4 }, { "walk", weight = -6 } } }

local KeepDistance = placing.kind("keep_distance", true, {})

KeepDistance.start = placing.start

function KeepDistance.update(task, npc)
  local node, news = task.node, placing.fresh_target(npc, placing.FRESH_SECONDS)
  if not news then return "failure", "lost" end
  local most = node.max or math.max(0.8 * query.span(npc), 1.5 * (node.min or 0))
  local least = node.min or most / 2
  placing.follow_target(task, npc, news, (most - least) / 2)
  local gap = motion.distance(npc, news.point)
  if
    not task.goal[1]
    and gap >= least
    and gap <= most
    and (task.arrived or placing.exposure(npc, news, space.set(here, npc.agent:position())) >= 0.5)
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
    local status, detail, rests = placing.choose(task, npc, KEEP_DISTANCE)
    if status ~= "success" then return status, detail, rests end
  end
  local status, state = placing.go(task, npc)
  if status == "success" then
    placing.drop_goal(task, npc)
    task.arrived = true
  end
  return status == "failure" and status or "running",
    state or gap < least and "backing off" or "moving",
    status == "running" and motion.REST or nil
end

---Stays between two distances from the target, in sight of it where it can.
---@param options? { min: number?, max: number?, pace: number? }
---@return prowl.Behaviour
function position.keep_distance(options)
  local node = reader.read("keep_distance", options, "min:length max:length pace:pace")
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

local TakeCover = placing.kind("take_cover", true, { peek = {}, is_peeking = false, until_time = 0 })

function TakeCover.start(task, npc)
  placing.drop_goal(task, npc)
  if not senses.target(npc, senses.SURE) then return "no_threat", senses.rest(npc) end
end

function TakeCover.update(task, npc)
  local node, now, news = task.node, npc.world.now, senses.target(npc, senses.SURE)
  if not news then return "success", "safe" end
  if task.goal[1] and placing.exposure(npc, news, task.goal) > 0 then placing.drop_goal(task, npc) end
  if not task.goal[1] then
    COVER.radius, TOO_NEAR.to = node.range or query.span(npc), query.span(npc) / 2
    local status, detail, rests = placing.choose(task, npc, COVER)
    if status ~= "success" then return status, status == "failure" and "no_cover" or detail, rests end
    query.candidate(npc, task.run, task.run.best, task.peek, true)
    task.is_peeking, news = false, senses.target(npc, senses.SURE) --[[@as prowl.News]]
  end
  local can_peek = node.peek ~= 0 and space.distance(task.peek, task.goal) > 0
  if task.arrived and now >= task.until_time - tree.INSTANT and can_peek then
    task.arrived, task.is_peeking = false, not task.is_peeking
  end
  if not task.arrived then
    local status, state = placing.go(task, npc, task.is_peeking and task.peek or nil)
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
---@param options? { range: number?, wait: number?, peek: number?, pace: number? }
---@return prowl.Behaviour
function position.take_cover(options)
  return tree.new(TakeCover, reader.read("take_cover", options, "range:length wait:seconds peek:seconds pace:pace"))
end

return position
