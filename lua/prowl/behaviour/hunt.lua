-- Going after hostiles: chase and ambush. They read news, and run at a hostile itself only while it is in sight.
local cover = require "prowl.behaviour.cover"
local motion = require "prowl.behaviour.motion"
local reader = require "prowl.behaviour.options"
local senses = require "prowl.world.senses"
local space = require "prowl.world.space"
local tree = require "prowl.behaviour.tree"
local work = require "prowl.world.work"

local hunt = {}
local watchers = {}

local RETRY_SECONDS = 1 -- between two tests of whether prey that it gave up on can be reached

local function reach_of(task, npc, prey)
  local reach = 1.25 * (npc.agent:radius() + prey.subject.agent:radius())
  if not task.node.reach then return reach end
  return npc.mod and math.min(reach, task.node.reach) or task.node.reach
end

-- The nearest prey in sight and in range, passing over those that are still out of reach.
local function find_prey(task, npc, range)
  local prey = senses.prey(npc)
  while prey and prey.was_shunned do
    local reach = reach_of(task, npc, prey)
    local is_open = motion.can_reach(npc, prey.point) and motion.gap_to_ground(npc, prey.point) < reach
      or motion.gap(npc, prey.point) <= reach and motion.can_touch(npc, prey.subject)
    npc.world.perception:shun(npc.slot, prey.subject.slot, is_open and 0 or RETRY_SECONDS)
    prey = senses.prey(npc)
  end
  return prey and (not range or motion.distance(npc, prey.point) <= range) and prey or nil
end

-- `task.held` is the key of whoever is within reach, so that one catch is one event.
local function pursue(task, npc, prey, range)
  local perception, subject = npc.world.perception, prey.subject
  local reach, distance = reach_of(task, npc, prey), motion.gap(npc, prey.point)
  if distance > 2 * reach then task.held = "" end
  if distance <= reach and motion.can_touch(npc, subject) then
    if task.held ~= subject.key then npc.world:post("caught", npc, subject) end
    task.held = subject.key
    motion.stand(task, npc)
    npc.agent:face(prey.point)
    perception:attend(npc.slot, subject.slot, 0, reach)
    return "success", "caught", math.huge
  end
  -- A pursuer would stop this near, short of a door between them.
  if distance <= reach and npc.world.zone:can_walk(npc.agent, subject.agent) then
    if motion.track(task, npc, prey.point) == "running" then return "running", "closing in" end
  end
  if not motion.pursue(task, npc, subject, reach) or distance <= reach and npc.agent:state() == "arrived" then
    perception:shun(npc.slot, subject.slot, RETRY_SECONDS)
    return "failure", "unreachable"
  end
  if distance <= reach then return "running", "closing in" end -- something stands between them
  -- While the last catch still counts, it must learn when they part.
  local furthest = math.min(range or math.huge, task.held ~= "" and 2 * reach or math.huge)
  perception:attend(npc.slot, subject.slot, reach, furthest)
  return "running", "closing in", math.huge
end

local Chase = tree.kind { name = "chase", is_reaction = true, fields = { held = "" } }

function Chase.start(task, npc)
  local prey = find_prey(task, npc, task.node.range)
  if not prey then return "no_target", senses.rest(npc, task.node.range) end
  if not senses.is_aware(npc, prey.subject, task.node.suspicion) then return "not_sure" end
end

function Chase.update(task, npc)
  local prey = find_prey(task, npc, task.node.range)
  if not prey then return "failure", "lost" end
  return pursue(task, npc, prey, task.node.range)
end

---Runs at the target while it is in sight. Succeeds on catching it, and fails on losing it or finding no way to it.
---@param options? { range: number?, reach: number?, suspicion: number?, pace: number? }
---@return prowl.Behaviour
function hunt.chase(options)
  return tree.new(Chase, reader.read("chase", options, "range:range reach:length suspicion:share pace:pace"))
end

local Ambush = tree.kind {
  name = "ambush",
  is_reaction = true,
  fields = { trap = {}, lair = {}, arrived = false, sprung = false, held = "" },
}

function Ambush.start(task, npc)
  local contact = senses.target(npc, senses.SURE)
  if task.node.point then
    space.need(npc.world, task.trap, reader.recall(npc, task.node.point))
  elseif contact then
    space.copy(task.trap, contact.point)
  elseif not task.trap[1] then
    space.set(task.trap, npc.agent:position())
  end
  task.lair[1], task.arrived, task.sprung = nil, false, false
end

local function find_lair(task, npc)
  watchers[1] = task.trap
  local path = cover.find(npc, task.trap, watchers, npc.range, 0)
  if path then return space.set(task.lair, path:point(#path)) end
  return space.set(task.lair, npc.agent:position())
end

function Ambush.update(task, npc)
  local prey = find_prey(task, npc, not task.sprung and (task.node.range or npc.range / 2))
  if prey then
    task.sprung = true
    return pursue(task, npc, prey)
  end
  if task.sprung then return "failure", "lost" end
  if not task.arrived then
    if not task.lair[1] and not work.is_granted(npc) then return "running", "taking cover" end
    task.arrived = motion.go(task, npc, task.lair[1] and task.lair or find_lair(task, npc)) ~= "running"
    if task.arrived then npc.agent:face(task.trap) end
  end
  space.copy(npc.spot, task.lair)
  return "running", task.arrived and "lying in wait" or "taking cover", not senses.prey(npc) and senses.rest(npc) or nil
end

function Ambush.stop(task, npc)
  if npc.spot[1] and task.lair[1] and space.distance(npc.spot, task.lair) == 0 then npc.spot[1] = nil end
end

---Waits out of sight of a point, and springs on a hostile that comes within range. Succeeds on catching it.
---@param options? { point: prowl.Point|string?, range: number?, reach: number? }
---@return prowl.Behaviour
function hunt.ambush(options)
  return tree.new(Ambush, reader.read("ambush", options, "point:place range:range reach:length"))
end

return hunt
