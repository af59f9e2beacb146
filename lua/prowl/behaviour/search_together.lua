-- How behaviour.search goes in a squad. Each member heads for the likeliest part of the shared map that no other is
-- going to, and chooses again once that has been seen. Some stand at the exits instead.
local motion = require "prowl.behaviour.motion"
local random = require "prowl.world.random"
local search_map = require "prowl.squad.search_map"
local senses = require "prowl.world.senses"
local space = require "prowl.world.space"
local tree = require "prowl.behaviour.tree"
local work = require "prowl.world.work"

local together = {}
local NONE, rivals, here, post = {}, {}, {}, {}

local MOST_RIVALS, MOST_FAILURES = 64, 12
local SEARCHERS_TO_A_POST = 4
local RETHINK_SECONDS, POST_SECONDS = 3, 0.5 -- between two looks for an exit, by one member and by any
local DURATION = 60
local CHOICE_WORK = 1000
local GLANCE = math.pi / 5

local function is_fresh(squad, news) return news and not news.visible and news.sensed_at > squad.lead + 1e-6 end

-- Gives how many numbers of `rivals` hold the others' goals, how many search in all, and how many others are posted.
local function list_rivals(npc, only_posted)
  local count, searching, posted = 0, 1, 0
  for _, other in ipairs(npc.member.squad) do
    local task = other ~= npc and other.member.searcher
    if task then
      searching, posted = searching + 1, posted + (task.is_posted and 1 or 0)
      if task.goal[1] and count < MOST_RIVALS and task.is_posted == only_posted then
        rivals[3 * count + 1], rivals[3 * count + 2], rivals[3 * count + 3] =
          task.goal[1], task.goal[2], task.goal[3] or 0
        count = count + 1
      end
    end
  end
  return count, searching, posted
end

local function is_watched(count, point)
  for at = 1, 3 * count, 3 do
    if rivals[at] == point[1] and rivals[at + 1] == point[2] and rivals[at + 2] == (point[3] or 0) then return true end
  end
end

-- The game's own exits, which are smart objects, come before those that the map finds.
local function find_post(task, npc, search, count)
  local world, best, least = npc.world, nil, task.node.radius or math.huge
  for _, slot in ipairs(world.slots_by_tag.exit or NONE) do
    local gap = space.distance(search.point, slot.point)
    local is_open = gap < least and slot.object.definition.enabled ~= false and not is_watched(count, slot.point)
    if is_open and motion.can_reach(npc, slot.point) then
      best, least = slot, gap
    end
  end
  if best then return best.heading or space.heading(world, best.point, search.point), best.point end
  work.spend(world, CHOICE_WORK)
  local x, y, z, inward_x, inward_y, inward_z =
    world.perception:choose_on_map(search.map, npc.slot, npc.range, 0, rivals, count, true)
  if not x then return nil end
  return space.heading(world, space.set(post, x, y, z), space.set(here, inward_x, inward_y, inward_z)), post
end

local function rethink_post(task, npc, search)
  local count, searching, posted = list_rivals(npc, true)
  local wanted = math.min(task.node.exits or math.floor(searching / SEARCHERS_TO_A_POST), searching - 1)
  local heading, point
  if posted < wanted then
    heading, point = find_post(task, npc, search, count)
  end
  if not (point or task.is_posted) then return end
  task.is_posted, task.heading = point ~= nil, heading or 0
  if point and task.goal[1] and space.distance(point, task.goal) == 0 then return end
  task.arrived, task.paused, task.goal[1] = false, 0, nil
  if point then space.copy(task.goal, point) end
end

local function keep_post(task, npc, dt)
  task.arrived = task.arrived or motion.go(task, npc, task.goal, npc.agent:radius()) ~= "running"
  if not task.arrived then return "running", "going to an exit", motion.REST end
  local _, rests = motion.pause(task, npc, dt, 3, GLANCE, task.heading)
  return "running", "watching an exit", tree.sooner(rests, motion.REST)
end

local function chance_at(npc, search, point, clears)
  return npc.world.perception:chance_on_map(search.map, clears, point[1], point[2], point[3])
end

local function sweep(task, npc, search)
  local world, goal, is_open = npc.world, task.goal, true
  if not goal[1] or chance_at(npc, search, goal) == 0 then
    if not work.is_granted(npc) then return "running", "searching" end
    work.spend(world, CHOICE_WORK)
    space.set(
      goal,
      world.perception:choose_on_map(search.map, npc.slot, npc.range, task.seed, rivals, (list_rivals(npc, false)))
    )
    if not goal[1] then return "running", "searching", motion.REST end
    is_open = motion.can_reach(npc, goal)
  end
  local status = is_open and motion.go(task, npc, goal, npc.agent:radius()) or "failure"
  if status == "running" then return status, "searching", motion.REST end
  task.failures = status == "failure" and task.failures + 1 or 0
  chance_at(npc, search, goal, true)
  goal[1] = nil
  return "running", "searching"
end

local function sees_subject(npc, search)
  local subject = npc.world.by_id[search.subject]
  local news = subject and senses.news(npc, subject.slot, senses.SURE)
  return news and news.visible
end

local function give_up(task, npc, reason)
  task.done, task.joined = npc.world.now, -1
  return "failure", reason
end

---@param task table
---@param npc prowl.Npc a member of a squad
---@param news prowl.News? its own lead
---@return boolean can_start
function together.start(task, npc, news)
  local squad = npc.member.squad
  local search = squad.search
  local is_in = search and (task.joined == search.began_at or news and news.subject.identity == search.subject)
  if not is_fresh(squad, news) and (not is_in or sees_subject(npc, search)) then return false end
  task.goal[1], task.is_posted, task.arrived, task.failures, task.rethink_at = nil, false, false, 0, 0
  task.lead, task.joined, task.seed = 0, search and search.began_at or -1, random.integer(npc.chance, 0, 1e9)
  return true
end

---@param task table
---@param npc prowl.Npc a member of a squad
---@param dt number
---@param news prowl.News? its own lead
---@return prowl.Status, string?, number?
function together.update(task, npc, dt, news)
  local world, squad, node = npc.world, npc.member.squad, task.node
  task.member, npc.member.searcher = npc.member, task
  if news and news.visible then return "success", "found" end
  if is_fresh(squad, news) then ---@cast news -nil
    search_map.start(npc, news, node.speed, node.radius)
  end
  local search = squad.search
  local subject = search and world.by_id[search.subject]
  if not subject then return give_up(task, npc, "gave_up") end
  news = senses.news(npc, subject.slot, senses.OWN)
  if news and news.visible then return "success", "found" end
  local is_erased = not news
    and world.now < squad.lead + world.forget - 1
    and not senses.news(npc, subject.slot, senses.SURE)
  if is_erased or not world.perception:hostile(npc.team, subject.team) then return give_up(task, npc, "no_lead") end
  if task.failures >= MOST_FAILURES then return give_up(task, npc, "unreachable") end
  if world.now >= search.started_at + (node.duration or DURATION) then
    search_map.finish(squad, "timeout")
    return give_up(task, npc, "gave_up")
  end
  task.joined, search.joined_at = search.began_at, world.now
  if search.is_seen or search.is_pending then
    task.is_posted, task.goal[1] = false, nil
    motion.track(task, npc, search.point, 4 * npc.agent:radius())
    return "running", "going to where it was last seen", motion.REST
  end
  if world.now >= task.rethink_at and world.now >= search.post_at and work.is_granted(npc) then
    task.rethink_at, search.post_at = world.now + RETHINK_SECONDS, world.now + POST_SECONDS
    rethink_post(task, npc, search)
  end
  if task.is_posted then return keep_post(task, npc, dt) end
  return sweep(task, npc, search)
end

---@param task table
function together.stop(task)
  local member = task.member --[[@as table?]]
  if member and member.searcher == task then member.searcher = false end
  task.member = false
end

---@param task table
---@param npc prowl.Npc
---@return boolean
function together.save(task, npc) return npc.member and npc.member.searcher == task end

---@param task table
---@param npc prowl.Npc
---@param _ table
---@param was_searcher any
function together.load(task, npc, _, was_searcher)
  task.member = task.active and was_searcher and npc.member
  if task.member then task.member.searcher = task end
end

return together
