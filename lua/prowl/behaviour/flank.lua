-- Coming at a target from several sides: flank and surround. Their queries are filled in just before each use.
local motion = require "prowl.behaviour.motion"
local placing = require "prowl.behaviour.placing"
local query = require "prowl.squad.query"
local reader = require "prowl.behaviour.options"
local space = require "prowl.world.space"
local tree = require "prowl.behaviour.tree"
local work = require "prowl.world.work"

local flank = {}
local here = {}

local OPTIONS = "distance:length pace:pace"

local IN_SIGHT = { "sight", min = 0.5, weight = 1 }

local FLANK = {
  points = "ring",
  around = "target",
  tests = {
    IN_SIGHT,
    { "angle", weight = 8, from = math.rad(55), to = math.rad(70) },
    { "angle", weight = 2 },
    { "behind", weight = 1, to = math.rad(120) },
    { "distance", of = "target", weight = 1 },
    { "walk", weight = -2 },
    { "exposure", weight = -0.5 },
  },
}

local Flank = placing.kind("flank", true, { route = {}, legs = 0, leg = 1 })

function Flank.start(task, npc)
  if not task.arrived or motion.distance(npc, task.goal) > 3 * npc.agent:radius() then placing.drop_goal(task, npc) end
  return placing.need_target(task, npc)
end

-- Itself, and the friends nearby who are not attacking.
local function count_attackers(npc, point)
  local count, others = 1, npc.member and npc.member.squad or npc.world.npcs
  work.spend(npc.world, #others)
  for _, other in ipairs(others) do
    local is_free = other ~= npc
      and not other.removed
      and other.team == npc.team
      and not (other.member and other.member.engages)
    if is_free and motion.distance(other, point) <= 2 * other.range then count = count + 1 end
  end
  return count
end

-- Chooses a place, and a way to it that does not lead past the target. Gives nothing once it has both.
local function plan(task, npc, news, spec)
  local world, eye, at, goal = npc.world, placing.eye_of(npc, news), space.copy(task.anchor, news.point), task.goal
  local status, detail, rests = placing.choose(task, npc, spec)
  if status ~= "success" then return status, detail, rests end
  task.leg, task.legs = 1, 0
  local turn =
    space.angle_between(space.heading(world, at, goal), space.heading(world, at, space.set(here, npc.agent:position())))
  if turn < math.pi / 4 and world.zone:can_walk(here, goal) then return end
  task.legs =
    world.perception:find_detour(npc.slot, task.route, spec.radius, goal[1], goal[2], goal[3], eye, at[1], at[2], at[3])
  work.spend(world, 0)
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
  return placing.go(task, npc)
end

function Flank.update(task, npc)
  local distance = task.node.distance or query.span(npc) / 2
  local news = placing.fresh_target(npc, task.goal[1] and math.huge or placing.FRESH_SECONDS)
  if not news then return "failure", "no_target" end
  placing.follow_target(task, npc, news, distance / 2)
  if not task.goal[1] then
    if placing.can_choose(task, npc) then
      FLANK.radius, FLANK.inner, FLANK.tests[5].to, FLANK.tests[6].to = distance, distance / 2, distance, 12 * distance
      FLANK.tests[3].to = 2 * math.pi / math.max(count_attackers(npc, news.point), 3)
    end
    local status, detail, rests = plan(task, npc, news, FLANK)
    if status then return status, detail, rests end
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
---@param options? { distance: number?, pace: number? }
---@return prowl.Behaviour
function flank.flank(options) return tree.new(Flank, reader.read("flank", options, OPTIONS)) end

local SURROUND = {
  points = "ring",
  around = "target",
  tests = { IN_SIGHT, { "angle", weight = 4, reserved = true }, { "walk", weight = -1 } },
}

local Surround = placing.kind("surround", true, { route = {}, legs = 0, leg = 1 })

Surround.start = placing.start

function Surround.update(task, npc)
  local distance = task.node.distance or query.span(npc) / 3
  local news = placing.fresh_target(npc, placing.FRESH_SECONDS)
  if not news then return "failure", "lost" end
  placing.follow_target(task, npc, news, distance / 3)
  if not task.goal[1] then
    if placing.can_choose(task, npc) then
      SURROUND.radius, SURROUND.tests[2].to = distance, 1.99 * math.pi / math.max(count_attackers(npc, news.point), 2)
    end
    local status, detail, rests = plan(task, npc, news, SURROUND)
    if status then return status, detail, rests end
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
---@param options? { distance: number?, pace: number? }
---@return prowl.Behaviour
function flank.surround(options) return tree.new(Surround, reader.read("surround", options, OPTIONS)) end

return flank
