-- Getting away from hostiles: flee and hide. They read news, never a hostile's own position.
local cover = require "prowl.behaviour.cover"
local motion = require "prowl.behaviour.motion"
local reader = require "prowl.behaviour.options"
local senses = require "prowl.world.senses"
local space = require "prowl.world.space"
local tree = require "prowl.behaviour.tree"
local work = require "prowl.world.work"

local evade = {}
local here, threats, points, subjects = {}, {}, {}, {}

local FRIGHT_SECONDS = 3 -- how long a hostile stays frightening once it is out of sight
local RETHINK_SECONDS = 0.4
local DODGE_SECONDS = 0.1 -- between two looks at where a threat has got to
local MOST_THREATS, THREAT_WORK = 16, 20

local function run_from(task, npc, point, distance)
  if motion.take(task, npc, "flee") or space.distance(npc.goal, point) > 2 * npc.agent:radius() then
    npc.agent:flee(space.copy(npc.goal, point), distance)
  end
  return "running", npc.agent:state() == "unreachable" and "cornered" or "running away", DODGE_SECONDS
end

local function danger(npc, distance)
  local contact = senses.target(npc, senses.SURE)
  if not contact or npc.world.now - contact.sensed_at > FRIGHT_SECONDS then return false end
  return motion.distance(npc, contact.point) < distance and contact
end

local Flee = tree.kind { name = "flee", is_reaction = true }

function Flee.start(task, npc)
  local distance = task.node.distance or npc.range
  if not danger(npc, distance) then return "no_threat", senses.rest(npc, distance) end
end

-- It runs further than it need, or it would turn back and take fright again at once.
function Flee.update(task, npc)
  local distance = task.node.distance or npc.range
  local contact = danger(npc, 1.2 * distance)
  if not contact then return "success", "safe" end
  return run_from(task, npc, contact.point, math.min(1.5 * distance, 1e15))
end

---Runs from a hostile that is nearer than `distance`, and succeeds once clear of it.
---@param options? { distance: number?, pace: number? }
---@return prowl.Behaviour
function evade.flee(options) return tree.new(Flee, reader.read("flee", options, "distance:length pace:pace")) end

local Hide = tree.kind { name = "hide", is_reaction = true, fields = { route = {}, legs = 0, leg = 1, think_in = 0 } }

local function truncate(list, count)
  for i = #list, count + 1, -1 do
    list[i] = nil
  end
  return list
end

local function range_of(task, npc) return task.node.range or (3 * npc.range) end

-- Lists where the nearest known hostiles are, nearest first, and gives the height of the highest eye among them. But
-- for the first, it leaves out those who are too far off to see any spot in range.
local function list_threats(task, npc)
  local perception, count, highest = npc.world.perception, 0, nil
  for i = 1, perception:subjects(npc.slot, senses.SURE, subjects, MOST_THREATS) do
    local news = senses.news(npc, subjects[i], senses.SURE) ---@cast news -nil
    if i == 1 or motion.distance(npc, news.point) <= range_of(task, npc) + math.max(npc.range, news.subject.range) then
      count, points[count + 1] = count + 1, space.copy(points[count + 1] or {}, news.point)
      threats[count], highest =
        points[count], math.max(highest or 0, (select(2, perception:heights(subjects[i], news.subject.agent:radius()))))
    end
  end
  truncate(threats, count)
  return highest
end

-- A spot is no good once a hostile has a line to it, or is seen nearer to it than the hider is.
local function is_spoiled(npc, eye_height)
  local perception, spot = npc.world.perception, npc.spot
  for _, at in ipairs(threats) do
    if perception:is_exposed(npc.slot, eye_height, at[1], at[2], at[3], spot[1], spot[2], spot[3]) then return true end
  end
  local contact = senses.target(npc, senses.SURE)
  return contact and contact.visible and space.distance(contact.point, npc.spot) < motion.distance(npc, npc.spot)
end

local function is_held_up(task, npc)
  if task.leg > task.legs then return false end
  local x, y, z = npc.agent:velocity()
  local is_slow = x * x + y * y + (z or 0) ^ 2 < (0.7 * npc.agent:speed()) ^ 2
  return is_slow and cover.blockers(npc, 4 * npc.agent:radius())[1] ~= nil
end

local function find_spot(task, npc, eye_height)
  local range, distance = range_of(task, npc), task.node.distance or (3 * npc.range)
  local path = cover.find(npc, space.set(here, npc.agent:position()), threats, range, distance, eye_height)
  task.legs, task.leg, npc.spot[1] = path and #path - 1 or 0, 1, nil
  if not path then return end
  for leg = 1, task.legs do
    task.route[leg] = space.set(task.route[leg] or {}, path:point(leg + 1))
  end
  space.copy(npc.spot, task.route[task.legs])
end

-- Faces along the way to the nearest hostile, or else back the way it came.
local function watch_the_way_in(task, npc)
  list_threats(task, npc)
  local way = threats[1] and motion.find_path(npc, threats[1])
  if not way then return motion.turn(npc, npc.agent:heading() + math.pi) end
  npc.agent:face(way:at(npc.range / 2))
end

local function follow_route(task, npc)
  local turn = 3 * npc.agent:radius()
  while task.leg < task.legs and motion.distance(npc, task.route[task.leg]) < turn do
    task.leg = task.leg + 1
  end
  local status = motion.go(task, npc, task.route[task.leg])
  if status == "failure" then npc.spot[1] = nil end
  if status == "success" then task.leg = task.leg + 1 end
  if task.leg > task.legs then watch_the_way_in(task, npc) end
end

function Hide.start(task, npc)
  if not (task.node.always or senses.target(npc, senses.SURE)) then return "no_threat", senses.rest(npc) end
  task.think_in, npc.spot[1] = 0, nil
end

function Hide.update(task, npc, dt)
  if not (task.node.always or senses.target(npc, senses.SURE)) then return "success", "safe" end
  task.think_in = task.think_in - dt
  if task.think_in <= 0 and work.is_granted(npc) then
    task.think_in = RETHINK_SECONDS
    local eye_height = list_threats(task, npc)
    work.spend(npc.world, THREAT_WORK * (#threats + 4))
    if not npc.spot[1] or is_held_up(task, npc) or is_spoiled(npc, eye_height) then find_spot(task, npc, eye_height) end
  end
  if npc.spot[1] then
    if task.leg > task.legs then return "running", "hidden", task.think_in > 0 and task.think_in or nil end
    follow_route(task, npc)
    return "running", "going to cover"
  end
  local contact = senses.target(npc, senses.SURE)
  if contact then return run_from(task, npc, contact.point, 2 * npc.range) end
  motion.stand(task, npc)
  return "running", "no cover"
end

function Hide.stop(_, npc) npc.spot[1] = nil end

---Keeps out of sight of every known hostile, and succeeds once all are forgotten.
---@param options? { range: number?, distance: number?, always: boolean?, pace: number? }
---@return prowl.Behaviour
function evade.hide(options)
  return tree.new(Hide, reader.read("hide", options, "range:length distance:length always:flag pace:pace"))
end

return evade
