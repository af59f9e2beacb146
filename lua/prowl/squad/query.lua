-- Position queries: generate candidates, then filter and score them.
-- Each candidate has an upper bound on its score. The slow tests are made only for the one whose bound is highest, so
-- most are never made. A run is plain data, and goes on at the next update when this one's work is used up.
local curves = require "prowl.squad.curves"
local journal = require "prowl.behaviour.script_journal"
local measures = require "prowl.squad.measures"
local motion = require "prowl.behaviour.motion"
local options = require "prowl.behaviour.options"
local sandbox = require "prowl.mod.sandbox"
local senses = require "prowl.world.senses"
local space = require "prowl.world.space"
local work = require "prowl.world.work"

local query = { MOST_CANDIDATES = 256 }
local MEASURES, NONE, point, aim = measures.by_name, {}, {}, {}

local SIZE = 6 -- of a candidate in `run.points`: its point, and the point to peek from
local RING_POINTS, PATH_POINTS = 24, 16
local APART = 3 -- in radii, from a spot that a friend has reserved
local LONGEST_SPAN = 40 -- in radii
local CALL_WORK, CANDIDATE_WORK = 40, 12
local CALLBACK = { slow = true }

---What default distances are shares of: how far the NPC sees, unless that is very far.
---@param npc prowl.Npc
---@return number
function query.span(npc) return math.min(npc.range, LONGEST_SPAN * npc.agent:radius()) end

-- Gives nothing if there is no such thing.
local function find_anchor(npc, into, what)
  local world, body = npc.world, npc
  into.heading = false
  if what == "target" then
    local news = senses.target(npc, senses.SURE)
    if not news then return nil end
    body, into.heading = news.subject, news.seen_at == news.sensed_at and senses.heading(news)
    space.copy(into, news.point)
  elseif what == "noise" then
    local count, _, _, _, _, x, y, z = world.perception:heard(npc.slot)
    if not count then return nil end
    space.set(into, x, y, z)
  elseif what == "self" or what == "leader" then
    body = what == "leader" and npc.member and npc.member.squad.leader or npc
    into.heading = body.agent:heading()
    space.set(into, body.agent:position())
  else
    space.need(world, into, options.recall(npc, what))
  end
  into.eye = select(2, world.perception:heights(body.slot, body.agent:radius()))
  return into
end

local function add(run, npc, place, slack)
  local x, y, z = npc.world.zone:nearest(place, slack)
  if not x then return end
  local points, at = run.points, run.count * SIZE
  points[at + 1], points[at + 2], points[at + 3], points[at + 4], points[at + 5], points[at + 6] =
    x, y, z or 0, x, y, z or 0
  run.count = run.count + 1
end

local GENERATORS = {}

-- The first is toward the NPC. With `inner` there are three rings.
function GENERATORS.ring(run, npc, spec)
  local world, around, rings = npc.world, run.around, spec.inner and 3 or 1
  local count = math.min(spec.count or RING_POINTS, math.floor(query.MOST_CANDIDATES / rings))
  local first = space.heading(world, around, space.set(point, npc.agent:position()))
  for ring = 1, rings do
    local radius = run.radius - (run.radius - (spec.inner or 0)) * (ring - 1) / 2
    for i = 0, count - 1 do
      add(
        run,
        npc,
        space.ahead(world, point, around, first + 2 * math.pi * i / count, radius),
        world.inset + run.radius / 4
      )
    end
  end
end

function GENERATORS.lattice(run, npc, spec, threat)
  local world, at = npc.world, run.around
  local spacing =
    math.max(spec.spacing or (2 * npc.agent:radius()), run.radius / (threat and 16 or spec.spacing and 8 or 5))
  threat = threat or NONE
  run.count = world.perception:find_candidates(
    npc.slot,
    run.points,
    run.radius,
    spacing,
    at[1],
    at[2],
    at[3],
    threat.eye,
    threat[1],
    threat[2],
    threat[3]
  )
end

function GENERATORS.cover(run, npc, spec)
  if not find_anchor(npc, aim, spec.from or "target") then return "no_target" end
  GENERATORS.lattice(run, npc, spec, aim)
end

function GENERATORS.path(run, npc, spec)
  local path, count = motion.find_path(npc, run.around), spec.count or PATH_POINTS
  for i = 1, path and count or 0 do ---@cast path -nil
    add(run, npc, space.set(point, path:at(path:length() * i / count)), run.radius)
  end
end

local function given_points(run, npc, spec)
  local list = options.recall(npc, spec.points)
  if type(list) ~= "table" then error("a query's points must be a list", 0) end
  for i = 1, math.min(#list, query.MOST_CANDIDATES) do
    add(run, npc, space.need(npc.world, point, list[i]), npc.world.inset + 2 * npc.agent:radius())
  end
end

---@param npc prowl.Npc
---@param run table
---@param i integer
---@param into number[]
---@param to_peek? boolean
---@return number[] into
function query.candidate(npc, run, i, into, to_peek)
  local points, at = run.points, (i - 1) * SIZE + (to_peek and 3 or 0)
  return space.set(into, points[at + 1], points[at + 2], npc.world.dimensions == 3 and points[at + 3] or nil)
end

local function load_candidate(npc, run, i)
  local points, at = run.points, (i - 1) * SIZE
  point[1], point[2], point[3] = points[at + 1], points[at + 2], npc.world.dimensions == 3 and points[at + 3] or nil
  point.can_peek = point[1] ~= points[at + 4] or point[2] ~= points[at + 5] or points[at + 3] ~= points[at + 6]
  return point
end

-- What a test adds to a score; nil if it rules the candidate out.
local function judge(run, test, value)
  if not value or value < (test.min or value) or value > (test.max or value) then return nil end
  local measure = MEASURES[test[1]] or CALLBACK
  if test.weight == 0 then return 0 end
  if measure == CALLBACK and not (test.from or test.to or test.curve) then return test.weight * value end
  local to = test.to or measure.to or measure.radii and measure.radii * run.radius or 1
  return test.weight * curves.apply(test.curve, value, test.from or 0, to)
end

-- The most that a slow test could add. No walk is shorter than a straight line.
local function bound(run, test, anchor)
  if type(test[1]) == "function" and not (test.from or test.to or test.curve) then
    return test.weight == 0 and 0 or 1e9
  end
  if test[1] == "walk" and test.max and space.distance(anchor, point) > test.max + run.radius then return nil end
  local is_plain = test[1] == "walk" and test.weight < 0 and not (test.curve or test.from or test.min or test.max)
  return is_plain and judge(run, test, space.distance(anchor, point)) or math.max(test.weight, 0)
end

local function call(npc, callback, is_direct)
  local holder = npc.mod and npc.mod_results or npc
  local place = holder["npc:candidate"] or {} ---@type any
  holder["npc:candidate"], place.x, place.y, place.z = place, point[1], point[2], point[3]
  place[1], place[2], place[3] = point[1], point[2], point[3]
  work.spend(npc.world, CALL_WORK)
  local value
  if is_direct then
    journal.note_callback(callback)
    value = callback(sandbox.view(npc), place)
  else
    value = sandbox.call(npc, callback, place)
  end
  return value and math.max(math.min(curves.number(value), 1e9), -1e9) or nil
end

-- The sum of the tests that are not social. Unless `is_final`, the slow ones give their bounds.
local function score(run, npc, spec, i, is_final, is_direct)
  local total = 0
  load_candidate(npc, run, i)
  if is_final and not motion.can_reach(npc, point) then return false end
  for t, test in ipairs(spec.tests) do
    local measure, part = MEASURES[test[1]] or CALLBACK, 0 ---@type table, number?
    if measure.slow and not is_final then
      part = bound(run, test, run.anchors[t])
    elseif measure == CALLBACK then
      part = judge(run, test, call(npc, test[1], is_direct))
      load_candidate(npc, run, i) -- the function may have made a query of its own
    elseif not measure.social then
      part = judge(run, test, measure.take(npc, point, run.anchors[t], test, run.radius))
    end
    if not part then return false end
    total = total + part
  end
  return total
end

-- Friends may have reserved places since the last update.
local function add_social_scores(run, npc, spec)
  local apart, wants_bodies = APART * npc.agent:radius(), false
  for _, test in ipairs(spec.tests) do
    wants_bodies = wants_bodies or (MEASURES[test[1]] or CALLBACK).social and not test.reserved
  end
  local friends = measures.find_friends(npc, run.around, run.reach + run.radius + apart, wants_bodies)
  work.spend(npc.world, (#npc.world.npcs + friends * run.count) / 2)
  for i = 1, run.count do
    local total = run.scores[i] and not measures.is_reserved(load_candidate(npc, run, i), apart) and 0
    for t, test in ipairs(spec.tests) do
      local measure = MEASURES[test[1]] or CALLBACK
      if total and measure.social then
        local part = judge(run, test, measure.take(npc, point, run.anchors[t], test, run.radius))
        total = part and total + part or false
      end
    end
    run.social[i] = total
  end
end

local function begin(run, npc, spec)
  if not run.points then
    run.points, run.around, run.anchors, run.scores, run.social, run.is_final = {}, {}, {}, {}, {}, {}
  end
  run.count, run.reach, run.radius, run.best = 0, 0, spec.radius or query.span(npc) / 2, 0
  local wanted = spec.around or spec.points == "path" and "target" or "self"
  if not find_anchor(npc, run.around, wanted) then return "no_" .. wanted end
  for t, test in ipairs(spec.tests) do
    run.anchors[t], wanted = run.anchors[t] or {}, test.of or (MEASURES[test[1]] or CALLBACK).of
    if wanted and not find_anchor(npc, run.anchors[t], wanted) then return "no_" .. wanted end
  end
  local problem = (GENERATORS[spec.points or "lattice"] or given_points)(run, npc, spec)
  work.spend(npc.world, CANDIDATE_WORK * run.count)
  for i = 1, run.count do
    run.scores[i], run.is_final[i] = score(run, npc, spec, i, false), false
    run.reach = math.max(run.reach, space.distance(point, run.around))
  end
  return problem
end

---Begins a query, or goes on with it. The winner is then candidate number `run.best`.
---@param run table at first empty; set its `is_under_way` to false to begin again
---@param npc prowl.Npc
---@param spec table
---@param at_once? boolean for a caller who cannot wait, and whose own code is running
---@return prowl.Status status
---@return string? reason
function query.advance(run, npc, spec, at_once)
  local world = npc.world
  if not (at_once or work.is_granted(npc)) then return "running" end
  if not run.is_under_way then
    local problem = begin(run, npc, spec)
    if problem then return "failure", problem end
  end
  npc.query, run.is_under_way, run.time = run, true, world.now
  add_social_scores(run, npc, spec)
  local scores, social = run.scores, run.social
  for judged = 0, math.huge do -- at least one is, whatever is left, so that the query gets further in each update
    local best, most = nil, -math.huge
    for i = 1, run.count do
      if scores[i] and social[i] and scores[i] + social[i] > most then
        best, most = i, scores[i] + social[i]
      end
    end
    if not best or run.is_final[best] then
      run.is_under_way, run.best = false, best or 0
      return best and "success" or "failure", not best and "no_position" or nil
    end
    if judged > 0 and not (at_once or work.is_granted(npc)) then break end
    scores[best], run.is_final[best] = score(run, npc, spec, best, true, at_once), true
  end
  return "running"
end

return query
