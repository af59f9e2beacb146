-- Following up what was sensed: notice, search and investigate.
local motion = require "prowl.behaviour.motion"
local reader = require "prowl.behaviour.options"
local random = require "prowl.world.random"
local senses = require "prowl.world.senses"
local space = require "prowl.world.space"
local together = require "prowl.behaviour.search_together"
local tree = require "prowl.behaviour.tree"

local search = {}
local here, there, nearby = {}, {}, {}

local ALL_ROUND = 2 * math.pi / 3
local JOIN_SECONDS = 1 -- between two tries to join a search that its squad has begun
local STAGES = senses.STAGES

local Notice = tree.kind { name = "notice", is_reaction = true }

-- The heading of whatever has made the NPC suspicious, while that is the most that it is.
local function heading_of_suspicion(npc)
  local world = npc.world
  local stage, _, subject = world.perception:awareness(npc.slot)
  local news = subject > 0 and senses.news(npc, subject, senses.OWN)
  local is_unsure = stage == STAGES.suspicious or stage == STAGES.searching and news and news.visible
  if not is_unsure then return nil end
  local count, heard_at, _, _, _, _, _, _, x, y, z = world.perception:heard(npc.slot)
  local is_noise = count and not (news and (news.visible or news.sensed_at > heard_at))
  local point = is_noise and space.set(there, x, y, z) or news and news.point
  return point and space.heading(world, space.set(here, npc.agent:position()), point)
end

function Notice.start(_, npc)
  if not heading_of_suspicion(npc) then return "not_suspicious", senses.rest(npc, 0) end
end

function Notice.update(task, npc)
  local heading = heading_of_suspicion(npc)
  if not heading then return "failure", "not_suspicious" end
  motion.stand(task, npc)
  motion.turn(npc, heading)
  return "running", "peering", motion.REST / 2
end

---Stands and looks toward whatever the NPC is suspicious of, until it is sure or has calmed down.
---@param options? { name: string? }
---@return prowl.Behaviour
function search.notice(options) return tree.new(Notice, reader.read("notice", options, "")) end

local Search = tree.kind {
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
    is_shared = false, -- the fields from here on are for search_together.lua
    joined = -1,
    seed = 0,
    failures = 0,
    rethink_at = 0,
    is_posted = false,
    heading = 0,
  },
  stop = together.stop,
  save = together.save,
  load = together.load,
}

-- News of a hostile that slipped out of sight, or was reported, since the search last gave up.
-- One who was sent goes even while a team-mate has it in sight.
local function lead_on(task, npc, slot, is_own)
  local news = slot > 0 and senses.news(npc, slot, senses.SURE)
  if news and news.visible and news.reported_at > task.done then
    news = senses.news(npc, slot, senses.OWN) or senses.news(npc, slot, senses.SURE)
  end
  if not news or math.max(news.seen_at, news.reported_at) <= task.done then return nil end
  if task.lead >= 0 then return news end
  if news.visible or is_own and not senses.is_aware(npc, news.subject, task.node.suspicion) then return nil end
  return motion.distance(npc, news.point) <= (task.node.range or math.huge) and news or nil
end

local function find_lead(task, npc)
  local own, teams = npc.world.perception:leads(npc.slot)
  return lead_on(task, npc, own, true) or lead_on(task, npc, teams, false)
end

-- After the place where it was last seen comes the way it was heading, and then anywhere near.
local function next_leg(task, npc, news)
  local world, radius = npc.world, task.node.radius or npc.range / 2
  local x, y, z
  task.leg, task.arrived = task.leg + 1, false
  if task.leg == 2 then task.ends_at = world.now + (task.node.duration or 8) end
  space.set(here, news.point[1], news.point[2], news.point[3])
  x, y, z = world.zone:nearest(here) -- a driven hostile may have been off the mesh
  if not x then return end
  space.set(here, x, y, z)
  if task.leg == 2 and news.seen_at == news.sensed_at then
    x, y, z = world.zone:clamp_step(here, space.ahead(world, there, here, senses.heading(news), radius))
  else
    nearby.near, nearby.radius, nearby.seed = here, radius, random.integer(npc.chance, 1, 1e9)
    x, y, z = world.zone:random_point(nearby)
  end
  if x then space.set(task.goal, x, y, world.dimensions == 3 and z or nil) end
end

function Search.start(task, npc)
  task.lead, task.is_shared = -1, npc.member and true
  local news = find_lead(task, npc)
  if npc.member and together.start(task, npc, news) then return end
  if news and not npc.member then return end
  local rests = senses.rest(npc, task.node.range)
  return "no_lead", npc.member and npc.member.squad.search and JOIN_SECONDS or rests
end

function Search.update(task, npc, dt)
  local news, now = find_lead(task, npc), npc.world.now
  if task.is_shared ~= (npc.member and true) then return "failure", "squad_changed" end
  if task.is_shared then return together.update(task, npc, dt, news) end
  if not news then return "failure", "no_lead" end
  if news.visible then return "success", "found" end
  if task.lead ~= math.max(news.sensed_at, 0) then
    task.lead, task.leg, task.ends_at, task.arrived, task.paused = math.max(news.sensed_at, 0), 1, math.huge, false, 0
    space.copy(task.goal, news.point)
  end
  if now >= task.ends_at then
    task.done = now
    return "failure", "gave_up"
  end
  local finished, rests
  if task.arrived then
    finished, rests = motion.pause(task, npc, dt, task.leg == 1 and 0 or 1.2, ALL_ROUND)
  else
    task.arrived = motion.go(task, npc, task.goal, 2 * npc.agent:radius()) ~= "running"
    rests = not task.arrived and motion.REST or nil
  end
  if finished then next_leg(task, npc, news) end
  local doing = task.leg == 1 and "going to where it was last seen" or "casting about"
  return "running", doing, tree.sooner(rests, motion.REST)
end

---@class prowl.SearchOptions
---@field duration? number
---@field radius? number
---@field range? number
---@field suspicion? number
---@field speed? number in a squad: how fast the target is taken to go
---@field exits? integer in a squad: how many stand at exits
---@field pace? number

---Looks for a hostile that has gone out of sight, or was reported. Succeeds on seeing it, and fails on giving up.
---@param options? prowl.SearchOptions
---@return prowl.Behaviour
function search.search(options)
  local schema = "duration:seconds radius:length range:range suspicion:share speed:length exits:limit pace:pace"
  return tree.new(Search, reader.read("search", options, schema))
end

local Investigate = tree.kind {
  name = "investigate",
  is_reaction = true,
  fields = { done = 0, lead = 0, goal = {}, arrived = false, paused = 0, glance = 0, facing = 0 },
}

function Investigate.start(task, npc)
  local count = npc.world.perception:heard(npc.slot)
  if not count or count == task.done then return "no_noise", math.huge end
  task.lead = 0
end

function Investigate.update(task, npc, dt)
  local count, _, _, _, _, x, y, z = npc.world.perception:heard(npc.slot)
  if count and task.lead ~= count then
    task.lead, task.arrived, task.paused = count, false, 0
  end
  if count then space.set(task.goal, x, y, z) end
  if not task.arrived then
    task.arrived = not task.goal[1] or motion.go(task, npc, task.goal, 2 * npc.agent:radius()) ~= "running"
    return "running", "going to the noise", not task.arrived and motion.REST or nil
  end
  local finished, rests = motion.pause(task, npc, dt, task.node.wait or 2, ALL_ROUND)
  if not finished then return "running", "looking round", rests end
  task.done = task.lead
  return "success"
end

---Goes to the last noise that the NPC heard, and looks round.
---@param options? { wait: number?, pace: number? }
---@return prowl.Behaviour
function search.investigate(options)
  return tree.new(Investigate, reader.read("investigate", options, "wait:seconds pace:pace"))
end

return search
