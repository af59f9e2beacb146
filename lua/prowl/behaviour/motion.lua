-- How behaviours move an NPC. One task at a time is the NPC's driver. A task says at every update where it wants to
-- be, and the agent gets a new order only when that changes, so a task picks up where it was after any interruption.
local space = require "prowl.world.space"
local work = require "prowl.world.work"

local motion = {}

-- The rests of a task that must look again soon, and now and then, in seconds.
motion.REST, motion.LONG_REST = 0.25, 4

-- In any other state the agent is on its way, or waiting to go on.
local RESULTS = {
  arrived = "success",
  idle = "failure",
  unreachable = "failure",
  stuck = "failure",
}

local PATH_WORK = 80 -- besides what the zone counts

local here, aim, order, settings = {}, {}, {}, {}
local detour = { doors = false }

-- `npc.full_speed` is set only while the NPC is slowed.
local function set_pace(npc, pace)
  if not (pace or npc.full_speed) then return end
  local full_speed = npc.full_speed or npc.agent:speed()
  settings.speed = full_speed * (pace or 1)
  npc.agent:set(settings)
  npc.full_speed = pace and full_speed or false
end

---Makes a task the driver, for one kind of order.
---@param task table
---@param npc prowl.Npc
---@param kind string
---@return boolean is_new whether the order has yet to be given
function motion.take(task, npc, kind)
  if npc.driver == task and npc.order == kind then return false end
  if npc.driver ~= task then set_pace(npc, task.node.pace) end
  npc.driver, npc.order, npc.stirs = task, kind, npc.stirs + 1
  return true
end

---Stops the NPC, unless another task has taken over.
---@param task table|false
---@param npc prowl.Npc
function motion.release(task, npc)
  if npc.driver ~= task or not task then return end
  npc.driver, npc.order, npc.stirs = false, "none", npc.stirs + 1
  set_pace(npc, nil)
  npc.agent:stop()
end

---@param task table
---@param npc prowl.Npc
function motion.stand(task, npc)
  if motion.take(task, npc, "stand") then npc.agent:stop() end
end

local function outcome(npc)
  local state = npc.agent:state()
  local status = RESULTS[state] or "running"
  if status ~= "running" then npc.order = "none" end
  return status, state
end

---@param task table
---@param npc prowl.Npc
---@param point number[]
---@param within? number how near is near enough
---@return prowl.Status status
---@return string state the agent's
function motion.go(task, npc, point, within)
  local goal = npc.goal
  if npc.driver ~= task or npc.order ~= "go" or goal[1] ~= point[1] or goal[2] ~= point[2] or goal[3] ~= point[3] then
    motion.take(task, npc, "go")
    order.within = within
    npc.agent:move_to(space.copy(goal, point), order)
  end
  local status, state = outcome(npc)
  if status == "running" or npc.world.perception:was_sent_to(npc.slot, goal[1], goal[2], goal[3]) then
    return status, state
  end
  order.within = within
  npc.agent:move_to(goal, order) -- it has been on an errand of the game's
  npc.order = "go"
  return "running", "moving"
end

---@param npc prowl.Npc
---@param id prowl.Id
---@return userdata? obstacle nil unless the zone has an obstacle or a door with that id
function motion.obstacle(npc, id)
  local member = npc.world.zone:get(id)
  local kind = member and member:type()
  return (kind == "obstacle" or kind == "door") and member or nil
end

---Goes to the near side of one of the zone's obstacles or doors.
---@param task table
---@param npc prowl.Npc
---@param id prowl.Id
---@param within? number
---@return prowl.Status status
---@return string state
function motion.approach(task, npc, id, within)
  local obstacle = motion.obstacle(npc, id)
  if not obstacle then return "failure", "no_target" end
  if motion.take(task, npc, "approach") then
    order.within = within
    npc.agent:move_to(obstacle, order)
  end
  return outcome(npc)
end

---Goes to a point that keeps moving, and plans afresh only once it has moved a fair way.
---@param task table
---@param npc prowl.Npc
---@param point number[]
---@param within? number
---@return prowl.Status status
---@return string state
function motion.track(task, npc, point, within)
  local slack = motion.distance(npc, point) / 8
  local is_close = npc.driver == task and npc.order == "go" and space.distance(npc.goal, point) < slack
  return motion.go(task, npc, is_close and npc.goal or point, within)
end

---Runs at another NPC, which must be in sight.
---@param task table
---@param npc prowl.Npc
---@param other prowl.Npc
---@param reach number how near it must come, which it has not yet
---@return boolean has_hope false once it has come as near as it can
function motion.pursue(task, npc, other, reach)
  local agent = npc.agent
  motion.take(task, npc, "pursue")
  agent:pursue(other.agent, reach < 1.1 * (agent:radius() + other.agent:radius()) and 0.9 * reach or nil)
  local state = agent:state()
  if state == "arrived" then return motion.gap_to_ground(npc, space.set(aim, other.agent:position())) < reach end
  return state ~= "unreachable"
end

---How far a point is from the nearest ground.
---@param npc prowl.Npc
---@param point number[]
---@return number
function motion.gap_to_ground(npc, point)
  local x, y, z = npc.world.zone:nearest(point)
  return x and space.gap(npc.world, space.set(here, x, y, z), point) or math.huge
end

---How far the NPC has to reach for a point.
---@param npc prowl.Npc
---@param point number[]
---@return number
function motion.gap(npc, point) return space.gap(npc.world, space.set(here, npc.agent:position()), point) end

local function takes_link(path)
  for i = 1, #path do
    if path:link(i) then return true end
  end
  return false
end

---Whether no wall, railing or shut door stands between two NPCs. A driven one may be a little off the mesh.
---@param npc prowl.Npc
---@param other prowl.Npc
---@return boolean
function motion.can_touch(npc, other)
  local world = npc.world
  if world.zone:can_walk(npc.agent, other.agent) then -- which passes doors, as a step does not
    local is_stopped = select(world.dimensions + 2, world.zone:clamp_step(npc.agent, other.agent))
    if is_stopped == false then return true end
  end
  local slack = world.inset + other.agent:radius()
  local x, y, z = world.zone:nearest(other.agent, slack)
  if not x then return false end
  space.set(aim, x, y, z)
  x, y, z = world.zone:nearest(npc.agent, slack)
  if not x then return false end
  detour.into = world.path -- they may touch round a corner
  local path = world.zone:find_path(space.set(here, x, y, z), aim, detour)
  world.path, detour.into = path or world.path, nil
  if not path or path:length() > 2 * space.distance(here, aim) + 1e-3 * slack then return false end
  return not takes_link(path)
end

---@param npc prowl.Npc
---@param point number[]
---@return number
function motion.distance(npc, point) return space.distance(space.set(here, npc.agent:position()), point) end

---@param npc prowl.Npc
---@param heading number
function motion.turn(npc, heading)
  npc.agent:face(space.ahead(npc.world, aim, space.set(here, npc.agent:position()), heading, 100 * npc.range))
end

---Stands for some seconds, looking `arc` to one side, then to the other, then ahead. The task keeps the fields
---`paused` (until when), `glance` and `facing`; set `paused` to 0 to begin again.
---@param task table
---@param npc prowl.Npc
---@param dt number
---@param seconds number
---@param arc number
---@param facing? number by default, the NPC's heading
---@return boolean finished
---@return number? rests
function motion.pause(task, npc, dt, seconds, arc, facing)
  local now = npc.world.now
  if task.paused == 0 then
    task.paused, task.glance, task.facing = now - math.min(dt, npc.world.dt) + seconds, 0, facing or npc.agent:heading()
  end
  local left = task.paused - now
  if left <= 1e-9 then
    task.paused = 0
    return true
  end
  motion.stand(task, npc)
  if task.glance == 0 or left - 1e-6 <= (3 - task.glance) * seconds / 3 and task.glance < 3 then
    task.glance = task.glance + 1
    motion.turn(npc, task.facing + (task.glance == 1 and arc or task.glance == 2 and -arc or 0))
  end
  return false, left < math.huge and left - (3 - task.glance) * seconds / 3 or left
end

---@param npc prowl.Npc
---@param point number[]
---@param is_exact? boolean even if the ground must first be cut for the NPC's size; otherwise gaps may pass till then
---@return boolean
function motion.can_reach(npc, point, is_exact)
  return npc.world.perception:can_reach(npc.slot, npc.world.inset, point[1], point[2], point[3], is_exact)
end

---It is paid for from the update's work. Where costs would make it slow, it is the shortest way, not the cheapest.
---@param npc prowl.Npc
---@param point number[]
---@return prowl.Path? path the world's own, which the next search overwrites
function motion.find_path(npc, point)
  local world = npc.world
  local path = world.perception:find_path(npc.slot, world.inset, point[1], point[2], point[3], world.path)
  world.path = path or world.path
  work.spend(world, PATH_WORK)
  return path
end

---How far the NPC would have to walk.
---@param npc prowl.Npc
---@param point number[]
---@return number length math.huge if there is no way
function motion.walk_length(npc, point)
  local path = motion.find_path(npc, point)
  return path and path:length() or math.huge
end

return motion
