-- Going after hostiles: chase, search, investigate, ambush. They read contacts, never a hostile's own position.
local motion = require "prowl.behaviour.motion"
local options = require "prowl.behaviour.options"
local random = require "prowl.world.random"
local senses = require "prowl.world.senses"
local space = require "prowl.world.space"
local target = require "prowl.world.target"
local tree = require "prowl.behaviour.tree"

local hunt = {}
local there, nearby, cover, watchers = {}, {}, {}, {}

local ALL_ROUND = 2 * math.pi / 3

-- The NPC's target, if that is in sight and in range.
local function quarry(npc, range)
  local contact = target.of(npc)
  return contact and contact.visible and (not range or motion.distance(npc, contact.point) <= range) and contact
end

-- `task.held` is the id of whoever is within reach, so that one catch is one event.
local function pursue(task, npc, contact)
  local reach = 1.25 * (npc.agent:radius() + contact.radius)
  if task.node.reach then reach = npc.mod and math.min(reach, task.node.reach) or task.node.reach end
  local distance = motion.distance(npc, contact.point)
  if distance > 2 * reach then task.held = "" end
  if distance > reach or not npc.world.zone:can_walk(npc.agent, contact.point) then
    motion.track(task, npc, contact.point)
    return "running", "closing in"
  end
  if task.held ~= contact.subject.key then npc.world:post("caught", npc, contact.subject) end
  task.held = contact.subject.key
  npc.agent:face(contact.point)
  return "success", "caught"
end

local Chase = { name = "chase", is_reaction = true, fields = { held = "" } }

function Chase.start(task, npc)
  if not quarry(npc, task.node.range) then return "no_target" end
  if senses.suspicion(npc) < (task.node.suspicion or 0) then return "not_sure" end
end

function Chase.update(task, npc)
  local contact = quarry(npc, task.node.range)
  if not contact then return "failure", "lost" end
  return pursue(task, npc, contact)
end

---Runs at the target while it is in sight, and succeeds on catching it.
---@param given? { range: number?, reach: number?, suspicion: number?, pace: number? }
---@return prowl.Behaviour
function hunt.chase(given)
  return tree.new(Chase, options.read("chase", given, "range:range reach:length suspicion:share pace:pace"))
end

local Search = {
  name = "search",
  is_reaction = true,
  fields = {
    done = -1,
    lead = -1,
    goal = {},
    leg = 1,
    ends_at = 0,
    arrived = false,
    paused = 0,
    glance = 0,
    facing = 0,
  },
}

-- Whether a hostile has slipped out of sight since the search last gave up.
local function is_lead(task, npc, contact)
  if not (contact and contact.known and contact.seen_at > task.done) then return false end
  if contact.visible then return task.lead >= 0 and contact end
  return (task.lead >= 0 or motion.distance(npc, contact.point) <= (task.node.range or math.huge)) and contact
end

local function find_lead(task, npc) return is_lead(task, npc, npc.lost) or is_lead(task, npc, npc.side.lost) end

-- After the place where it was last seen comes the way it was heading, and then anywhere near.
local function next_leg(task, npc, contact)
  local world, radius = npc.world, task.node.radius or npc.range / 2
  task.leg, task.arrived = task.leg + 1, false
  if task.leg == 2 then
    task.ends_at = world.now + (task.node.duration or 8)
    local x, y, z =
      world.zone:clamp_step(contact.point, space.ahead(world, there, contact.point, contact.heading, radius))
    if x then space.set(task.goal, x, y, world.dimensions == 3 and z or nil) end
    return
  end
  nearby.near, nearby.radius, nearby.seed = contact.point, radius, random.integer(npc.chance, 1, 1e9)
  local x, y, z = world.zone:random_point(nearby)
  if x then space.set(task.goal, x, y, z) end
end

function Search.start(task, npc)
  task.lead = -1
  if not find_lead(task, npc) then return "no_lead" end
end

function Search.update(task, npc, dt)
  local contact = find_lead(task, npc)
  if not contact then return "failure", "no_lead" end
  if contact.visible then return "success", "found" end
  if task.lead ~= contact.sensed_at then
    task.lead, task.leg, task.ends_at, task.arrived, task.paused = contact.sensed_at, 1, math.huge, false, 0
    space.copy(task.goal, contact.point)
  end
  if npc.world.now >= task.ends_at then
    task.done = npc.world.now
    return "failure", "gave_up"
  end
  local finished, rests
  if task.arrived then
    finished, rests = motion.pause(task, npc, dt, task.leg == 1 and 0 or 1.2, ALL_ROUND)
  else
    rests = motion.go(task, npc, task.goal, 2 * npc.agent:radius()) == "running"
    task.arrived = not rests
  end
  if finished then next_leg(task, npc, contact) end
  return "running", task.leg == 1 and "going to where it was last seen" or "casting about", rests
end

---Looks for a hostile that has gone out of sight. Succeeds on seeing it again, and fails on giving up.
---@param given? { duration: number?, radius: number?, range: number?, pace: number? }
---@return prowl.Behaviour
function hunt.search(given)
  return tree.new(Search, options.read("search", given, "duration:seconds radius:length range:range pace:pace"))
end

local Investigate = {
  name = "investigate",
  is_reaction = true,
  fields = { done = 0, lead = 0, arrived = false, paused = 0, glance = 0, facing = 0 },
}

function Investigate.start(task, npc)
  if npc.noises == task.done or not senses.noise(npc) then return "no_noise" end
  task.lead = 0
end

function Investigate.update(task, npc, dt)
  if task.lead ~= npc.noises then
    task.lead, task.arrived, task.paused = npc.noises, false, 0
  end
  if not task.arrived then
    task.arrived = motion.go(task, npc, npc.noise, 2 * npc.agent:radius()) ~= "running"
    return "running", "going to the noise"
  end
  if not motion.pause(task, npc, dt, task.node.wait or 2, ALL_ROUND) then return "running", "looking round" end
  task.done = npc.noises
  return "success"
end

---Goes to the last noise that the NPC heard, and looks round.
---@param given? { wait: number?, pace: number? }
---@return prowl.Behaviour
function hunt.investigate(given)
  return tree.new(Investigate, options.read("investigate", given, "wait:seconds pace:pace"))
end

local Ambush = {
  name = "ambush",
  is_reaction = true,
  fields = { trap = {}, lair = {}, arrived = false, sprung = false, held = "" },
}

function Ambush.start(task, npc)
  local contact = target.of(npc)
  if task.node.point then
    space.need(npc.world, task.trap, options.recall(npc, task.node.point))
  elseif contact then
    space.copy(task.trap, contact.point)
  elseif not task.trap[1] then
    space.set(task.trap, npc.agent:position())
  end
  task.lair[1], task.arrived, task.sprung = nil, false, false
end

local function find_lair(task, npc)
  npc.world.cover_searches = npc.world.cover_searches - 1
  watchers[1], cover.range, cover.distance, cover.fog = task.trap, npc.range, 0, npc.world.fog
  local path = npc.world.zone:find_cover(task.trap, watchers, motion.path_options(npc, cover))
  cover.fog = nil
  if path then return space.set(task.lair, path:point(#path)) end
  return space.set(task.lair, npc.agent:position())
end

function Ambush.update(task, npc)
  local contact = quarry(npc, not task.sprung and (task.node.range or npc.range / 2))
  if contact then
    task.sprung = true
    return pursue(task, npc, contact)
  end
  if task.sprung then return "failure", "lost" end
  if task.arrived then return "running", "lying in wait" end
  if not task.lair[1] and npc.world.cover_searches <= 0 then return "running", "taking cover" end
  task.arrived = motion.go(task, npc, task.lair[1] and task.lair or find_lair(task, npc)) ~= "running"
  if task.arrived then npc.agent:face(task.trap) end
  return "running", "taking cover"
end

---Waits out of sight of a point, and springs on a hostile that comes within range. Succeeds on catching it.
---@param given? { point: prowl.Point|string?, range: number?, reach: number? }
---@return prowl.Behaviour
function hunt.ambush(given)
  return tree.new(Ambush, options.read("ambush", given, "point:place range:range reach:length"))
end

return hunt
