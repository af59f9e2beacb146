-- What an NPC does when nothing is happening: patrol, wander, guard, follow.
local motion = require "prowl.behaviour.motion"
local reader = require "prowl.behaviour.options"
local random = require "prowl.world.random"
local senses = require "prowl.world.senses"
local space = require "prowl.world.space"
local tree = require "prowl.behaviour.tree"
local work = require "prowl.world.work"

local routines = {}
local there, stroll = {}, {}

local GLANCE = math.pi / 3
local NEAREST, POINT_WORK = -1, 8
local SKIP_SECONDS = 0.1 -- so that a patrol which is walled in does not search at every update

local Patrol = tree.kind {
  name = "patrol",
  is_deaf = true,
  fields = { index = 0, stride = 1, goal = {}, has_way = false, arrived = false, paused = 0, glance = 0, facing = 0 },
}

local function route_of(task, npc)
  local points = reader.recall(npc, task.node.points)
  if type(points) == "table" and #points > 0 and #points <= reader.MOST_POINTS then return points end
  error("a patrol's route must be a list of 1 to " .. reader.MOST_POINTS .. " points", 0)
end

local function head_for(task, npc, points, index)
  task.index, task.has_way, task.arrived, task.paused = index, false, false, 0
  space.need(npc.world, task.goal, points[index])
end

local distances, by_distance = {}, {}

local function is_further(a, b) return distances[a] > distances[b] or distances[a] == distances[b] and a > b end

-- On foot. Those that look nearest are tried first, which rules out most of the others without a search.
local function nearest_index(npc, points)
  work.spend(npc.world, POINT_WORK * #points)
  for index = 1, math.max(#points, #by_distance) do
    by_distance[index] = index <= #points and index or nil
    distances[index] = by_distance[index] and motion.distance(npc, space.need(npc.world, there, points[index]))
  end
  table.sort(by_distance, is_further)
  local nearest, least = by_distance[#by_distance], math.huge
  for i = #by_distance, 1, -1 do
    if distances[by_distance[i]] >= least or least < math.huge and npc.world.work <= -work.OVERDRAFT then break end
    local length = motion.walk_length(npc, space.need(npc.world, there, points[by_distance[i]]))
    if length < least then
      nearest, least = by_distance[i], length
    end
  end
  return nearest
end

local function move_on(task, npc)
  local points, order = route_of(task, npc), task.node.order
  local count, stride = #points, task.stride
  if order == "random" then stride = random.integer(npc.chance, 1, math.max(count - 1, 1)) end
  if order == "ping_pong" and not points[task.index + stride] then
    stride, task.stride = -stride, -stride
  end
  head_for(task, npc, points, (task.index + stride - 1) % count + 1)
end

-- After an interruption its `index` is NEAREST until it has been granted the work of finding that point.
function Patrol.start(task, npc)
  if task.index == 0 then return head_for(task, npc, route_of(task, npc), 1) end
  task.index = NEAREST
end

function Patrol.update(task, npc, dt)
  if task.index == NEAREST then
    if not work.is_granted(npc) then return "running", "walking" end
    local points = route_of(task, npc)
    head_for(task, npc, points, nearest_index(npc, points))
  end
  if task.arrived then
    local finished, rests = motion.pause(task, npc, dt, task.node.wait or 0, task.node.look or GLANCE)
    if finished then move_on(task, npc) end
    return "running", "looking round", rests
  end
  if npc.is_cut_off or not task.has_way then
    task.has_way = motion.can_reach(npc, task.goal)
    if not task.has_way then
      motion.stand(task, npc)
      move_on(task, npc)
      return "running", "skipping a point that is cut off", SKIP_SECONDS
    end
  end
  local status = motion.go(task, npc, task.goal, task.node.within)
  if status == "running" then return status, "walking", math.huge end
  task.arrived = status == "success"
  if task.arrived then npc.world:post("waypoint", npc, task.index) end
  if not (task.arrived and task.node.wait) then move_on(task, npc) end
  return "running", "walking"
end

---@class prowl.PatrolOptions
---@field points prowl.Point[]|number[]|string
---@field order? "loop"|"ping_pong"|"random"
---@field wait? number seconds at each point
---@field look? number how far to each side it looks meanwhile
---@field within? number
---@field pace? number

---Walks from point to point, for ever.
---@param options prowl.PatrolOptions
---@return prowl.Behaviour
function routines.patrol(options)
  local schema = "points:route! order:loop|ping_pong|random wait:seconds look:angle within:length pace:pace"
  return tree.new(Patrol, reader.read("patrol", options, schema))
end

-- An NPC's home is the option, or else where it stood when the behaviour first ran.
local function find_home(task, npc, option)
  if option then space.need(npc.world, task.home, reader.recall(npc, option)) end
  if not task.home[1] then space.set(task.home, npc.agent:position()) end
end

local Wander = tree.kind { name = "wander", is_deaf = true, fields = { home = {} } }

function Wander.start(task, npc) find_home(task, npc, task.node.around) end

function Wander.update(task, npc)
  if motion.take(task, npc, "wander") then
    stroll.around, stroll.radius = task.home, task.node.radius or npc.range
    stroll.pause = task.node.wait and math.min(task.node.wait, 1e9)
    npc.agent:wander(stroll)
  end
  return "running", nil, math.huge
end

---Strolls about, for ever.
---@param options? { around: prowl.Point|string?, radius: number?, wait: number?, pace: number? }
---@return prowl.Behaviour
function routines.wander(options)
  return tree.new(Wander, reader.read("wander", options, "around:place radius:length wait:seconds pace:pace"))
end

local Guard = tree.kind {
  name = "guard",
  is_deaf = true,
  fields = { home = {}, heading = 0, arrived = false, paused = 0, glance = 0, facing = 0 },
}

function Guard.start(task, npc)
  task.heading = task.node.heading or task.home[1] and task.heading or npc.agent:heading()
  find_home(task, npc, task.node.point)
  task.arrived, task.paused = false, 0
end

function Guard.update(task, npc, dt)
  if not task.arrived then
    task.arrived = motion.go(task, npc, task.home) ~= "running"
    return "running", "going to its post", not task.arrived and math.huge or nil
  end
  local finished, rests = motion.pause(task, npc, dt, task.node.period or 6, task.node.look or GLANCE, task.heading)
  if finished then task.arrived = motion.distance(npc, task.home) <= 2 * npc.agent:radius() end
  return "running", "keeping watch", rests
end

---Stands at a post and looks from side to side, for ever. It goes back there if it is drawn or pushed away.
---@param options? { point: prowl.Point|string?, heading: number?, look: number?, period: number?, pace: number? }
---@return prowl.Behaviour
function routines.guard(options)
  return tree.new(Guard, reader.read("guard", options, "point:place heading:angle look:angle period:seconds pace:pace"))
end

local Follow = tree.kind { name = "follow" }

local function follow_obstacle(task, npc)
  local obstacle = motion.obstacle(npc, task.node.target.obstacle)
  if not obstacle then return "failure", "no_target" end
  if motion.take(task, npc, "follow") or npc.agent:order() ~= "follow" then
    npc.agent:follow(obstacle, task.node.distance)
  end
  return "running", nil, motion.REST
end

function Follow.update(task, npc)
  if type(task.node.target) == "table" then return follow_obstacle(task, npc) end
  local leader = npc.world.by_id[task.node.target]
  local distance = task.node.distance or (4 * npc.agent:radius())
  if leader and leader ~= npc and not npc.world.perception:hostile(npc.team, leader.team) then
    local is_new = motion.take(task, npc, "follow") or npc.agent:order() ~= "follow"
    if is_new then npc.agent:follow(leader.agent, distance) end
    return "running", nil, motion.REST
  end
  local contact = leader and senses.news(npc, leader.slot, senses.ANY)
  if not contact then return "failure", "no_target" end
  if motion.distance(npc, contact.point) > distance then
    motion.track(task, npc, contact.point)
  else
    motion.stand(task, npc)
  end
  return "running", "trailing"
end

---Keeps up with a friend or an obstacle, or trails a hostile to wherever it was last known to be.
---@param options { target: prowl.Npc|prowl.Id|prowl.Building, distance: number?, pace: number? }
---@return prowl.Behaviour
function routines.follow(options)
  return tree.new(Follow, reader.read("follow", options, "target:leader! distance:length pace:pace"))
end

return routines
