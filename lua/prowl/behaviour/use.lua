-- Using a smart object: find a slot, reserve it or queue for it, walk there, use it, and let go however that ends.
local brain = require "prowl.world.brain"
local check = require "prowl.check"
local history = require "prowl.squad.history"
local motion = require "prowl.behaviour.motion"
local news = require "prowl.squad.news"
local objects = require "prowl.squad.objects"
local reader = require "prowl.behaviour.options"
local senses = require "prowl.world.senses"
local space = require "prowl.world.space"
local tree = require "prowl.behaviour.tree"

local use = {}
local NONE, here, there = {}, {}, {}

local RETRY_SECONDS, LONGEST_TURN = 1, 2
local QUEUE_GAP = 3 -- in radii

-- `task.held` is the object, and `task.user` the NPC. `slot` is 0 while it queues, and `place` is then its rank.
local Use = tree.kind {
  name = "use",
  fields = { object = false, slot = 0, place = 0, goal = {}, since = 0, retry_at = 0, began_at = -1, arrived = false },
  forgets = true,
}

local function take(task, slot)
  task.held, task.object, task.slot, task.arrived, slot.holder = slot.object, slot.object.id, slot.index, false, task
end

local function leave_queue(task)
  local queue = task.held.queue
  for i = #queue, 1, -1 do
    if queue[i] == task then table.remove(queue, i) end
  end
  for _, other in ipairs(queue) do
    brain.wake(other.user)
  end
end

local function choose(task, npc, may_queue)
  local node, world = task.node, npc.world
  local slots = node.object and (world.objects_by_id[node.object] or NONE) or world.slots_by_tag[node.tag] or NONE
  if node.own then slots = world.objects_by_id[reader.recall(npc, node.own)] or NONE end
  return objects.nearest(npc, slots, node.tag, node.range or math.huge, may_queue), slots
end

function Use.start(task, npc)
  task.user, task.held, task.object, task.slot, task.began_at = npc, false, false, 0, -1
  local slot, slots = choose(task, npc, false)
  if slot then return take(task, slot) end
  if task.node.patience ~= 0 then slot = choose(task, npc, true) end
  if not slot then return slots[1] and "none_free" or "no_object", RETRY_SECONDS end
  local queue, now = slot.object.queue, npc.world.now
  task.held, task.object, task.place, task.since, task.retry_at =
    slot.object, slot.object.id, 0, now, now + RETRY_SECONDS
  queue[#queue + 1] = task
end

-- A place in the queue is some way back along the NPC's own path to the object.
local function find_place(task, npc, rank)
  local point, back = task.held[1].point, (rank + 0.5) * QUEUE_GAP * npc.agent:radius()
  local path = motion.find_path(npc, point)
  task.place, task.arrived = rank, false
  if path and path:length() >= back then return space.set(task.goal, path:at(path:length() - back)) end
  space.set(here, npc.agent:position())
  space.ahead(npc.world, there, here, space.heading(npc.world, point, here), back - (path and path:length() or back))
  local x, y, z = npc.world.zone:clamp_step(here, there)
  if not x then return space.copy(task.goal, here) end
  return space.set(task.goal, x, y, here[3] and z)
end

local function wait_in_queue(task, npc)
  local now, rank = npc.world.now, 1
  if now >= task.since + (task.node.patience or math.huge) then return "failure", "tired_of_waiting" end
  if now >= task.retry_at then
    task.retry_at = now + RETRY_SECONDS
    local slot = choose(task, npc, false)
    if slot then
      leave_queue(task)
      take(task, slot)
      return "running", "walking"
    end
  end
  while task.held.queue[rank] ~= task do
    rank = rank + 1
  end
  if rank ~= task.place then find_place(task, npc, rank) end
  if not task.arrived and motion.go(task, npc, task.goal, npc.agent:radius()) ~= "running" then
    task.arrived = true
    npc.agent:face(task.held[1].point)
  end
  return "running", "queueing", math.min(task.retry_at, task.since + (task.node.patience or math.huge)) - now
end

local function sound(npc, object, point)
  local world, definition = npc.world, object.definition
  local target = senses.target(npc, senses.SURE)
  local subject = target and target.subject.slot
  for other in world:each() do
    local is_near = not definition.range or motion.distance(other, point) <= definition.range
    if is_near and not world.perception:hostile(npc.team, other.team) then
      history.receive(other, definition.message, object.id, npc.identity)
      if subject and other ~= npc then news.tell(npc, other, subject) end
    end
  end
end

function Use.update(task, npc, dt)
  local object, world = task.held, npc.world
  if not (object and objects.admits(npc, object)) then return "failure", "object_gone" end
  if task.slot == 0 then return wait_in_queue(task, npc) end
  local slot, radius = object[task.slot], npc.agent:radius()
  if task.arrived and not task[1] and motion.distance(npc, task.goal) > 2 * radius then task.arrived = false end
  if not task.arrived then
    local status, state = motion.go(task, npc, slot.point)
    if status == "running" then return status, "walking", math.huge end
    if status == "failure" and motion.distance(npc, slot.point) > world.inset + 3 * radius then return status, state end
    task.arrived = true
    space.set(task.goal, npc.agent:position())
    motion.stand(task, npc)
    if slot.heading then motion.turn(npc, slot.heading) end
    task.since = world.now
  end
  if task.began_at < 0 then
    local is_turning = slot.heading and space.angle_between(slot.heading, npc.agent:heading()) > 0.01
    if is_turning and world.now < task.since + LONGEST_TURN then return "running", "turning" end
    if task[1] then tree.reset(task[1]) end
    task.began_at, dt = world.now, 0
    world:post("use_started", npc, object.id, task.slot, task.node.tag)
  end
  local left = task.began_at + (task.node.duration or object.definition.duration or math.huge) - world.now
  local status, detail, rests = "running", nil, left
  if task[1] then
    status, detail, rests = tree.tick(task[1], npc, dt)
  end
  if status == "failure" then return status, detail end
  if status == "running" and left > tree.INSTANT then
    return status, "using", tree.sooner(rests, math.min(left, motion.LONG_REST)) -- it may be pushed away
  end
  if object.definition.message then sound(npc, object, slot.point) end
  return "success"
end

-- The slot goes straight to the first in the queue who wants it, so that no newcomer gets in between.
function Use.stop(task, npc)
  local object = task.held
  if not object then return end
  local slot = object[task.slot]
  if not slot then leave_queue(task) end
  task.held = false
  if not slot then return end
  slot.holder = false
  if task.began_at >= 0 then npc.world:post("use_ended", npc, object.id, task.slot, task.status == "success") end
  for _, other in ipairs(npc.world.objects_by_id[object.id] == object and object.queue or NONE) do
    if not other.node.tag or slot.tags[other.node.tag] then
      brain.wake(other.user)
      leave_queue(other)
      take(other, slot)
      return
    end
  end
end

-- Another object may since have been given the id of one that was removed.
function Use.save(task, npc) return task.active and task.held ~= npc.world.objects_by_id[task.object] end

local function gone_object(task)
  return { id = task.object, definition = { enabled = false }, queue = {}, [task.slot] = task.slot > 0 and {} or nil }
end

-- Those who began to queue in one update did so in the order in which they are restored.
function Use.load(task, npc, _, is_gone)
  local object = task.active and (is_gone and gone_object(task) or npc.world.objects_by_id[task.object]) --[[@as any]]
  local slot = object and object[task.slot]
  task.user, task.held = npc, object and (task.slot == 0 or slot and not slot.holder) and object or false
  if not task.held then return end
  if slot then
    slot.holder = task
    return
  end
  local at = #object.queue + 1
  while at > 1 and object.queue[at - 1].since > task.since do
    at = at - 1
  end
  table.insert(object.queue, at, task)
end

---@class prowl.UseOptions
---@field tag? string
---@field object? prowl.Id only this one
---@field own? string only the one whose id is in this field of the NPC's memory
---@field duration? number instead of the object's
---@field during? prowl.Behaviour runs while it is in use, and ends the use if it ends
---@field range? number how far to look
---@field patience? number the most seconds to queue
---@field pace? number

---@param options prowl.UseOptions|string the options, or only the tag
---@return prowl.Behaviour
function use.use(options)
  local schema = "tag:text object:id own:text duration:seconds during:behaviour range:range patience:seconds pace:pace"
  if type(options) == "string" then options = { tag = options } end
  local node = reader.read("use", options, schema)
  if not (node.tag or node.object or node.own) then check.fail("behaviour.use", 'say what to use, as in use "bed"') end
  node[1], node.during = node.during, nil
  return tree.new(Use, node)
end

return use
