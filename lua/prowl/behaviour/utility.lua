-- Choosing by scores.
local check = require "prowl.check"
local compose = require "prowl.behaviour.compose"
local curves = require "prowl.squad.curves"
local history = require "prowl.squad.history"
local motion = require "prowl.behaviour.motion"
local options = require "prowl.behaviour.options"
local sandbox = require "prowl.mod.sandbox"
local senses = require "prowl.world.senses"
local tree = require "prowl.behaviour.tree"

local utility = {}

local MOST_FACTORS = 16

-- Any other input is a field of the NPC's memory.
local INPUTS = {
  suspicion = function(npc) return (select(2, npc.world.perception:awareness(npc.slot))) end,
  distance = function(npc)
    local target = senses.target(npc, senses.SURE)
    return target and motion.distance(npc, target.point) or math.huge
  end,
}

local function measure(npc, input)
  if type(input) == "function" then return curves.number((sandbox.call(npc, input))) end
  if type(input) == "number" then return input end
  if INPUTS[input] then return INPUTS[input](npc) end
  return npc.memory[input] ~= false and curves.number(options.recall(npc, input)) or 0
end

local function score(npc, choice)
  local product = choice.weight or 1
  for _, factor in ipairs(choice) do
    if product <= 0 then break end
    local value = measure(npc, factor.input)
    local is_shaped = factor.from or factor.to or factor.curve
    product = product * (is_shaped and curves.apply(factor.curve, value, factor.from or 0, factor.to or 1) or value)
  end
  return product > 0 and product or 0
end

local Utility = tree.kind { name = "utility", fields = { chosen = 0, scores = {}, score_at = 0 } }

function Utility.start(task) task.score_at = 0 end

-- The best that comes after `last` in the order of scores. The one that is running has its inertia added.
local function next_best(task, running, last, last_score)
  local best, most = nil, 0
  for i = 1, #task do
    local value = task.scores[i] or 0
    if i == running and value > 0 then value = value + (task.node.inertia or 0.1) end
    if value > most and (value < last_score or value == last_score and i > last) then
      best, most = i, value
    end
  end
  return best, most
end

function Utility.update(task, npc, dt)
  local node, now = task.node, npc.world.now
  local running = task[task.chosen] and task[task.chosen].active and task.chosen
  if now >= task.score_at - tree.INSTANT or not running then
    task.score_at = now + (node.period or motion.REST)
    for i = 1, #task do
      task.scores[i] = score(npc, node.choices[i])
    end
  end
  local all_rest, reason = task.score_at - now, "no_score" ---@type number?, string?
  local i, value = next_best(task, running, 0, math.huge)
  while i do
    local status, detail, rests = tree.tick(task[i], npc, dt)
    all_rest = tree.sooner(all_rest, rests)
    if status ~= "failure" then
      if running and running ~= i then tree.halt(task[running], npc) end
      if task.chosen ~= i then history.note(npc, "chose", tree.label(task[i]), "by its score") end
      task.chosen = i
      if status == "success" and not task[i].node.is_reaction then all_rest = nil end
      return "running", detail, all_rest
    end
    reason, i, value = detail, next_best(task, running, i, value)
  end
  if running then tree.halt(task[running], npc) end
  return "running", reason, all_rest
end

function Utility.annotate(task, i) return task.scores[i] and ("score %.2f"):format(tonumber(task.scores[i]) or 0) end

local TYPES = {
  curve = curves.type,
  input = check.type(
    "a function, a number, or the name of a field of the NPC's memory",
    function(value) return type(value) == "function" or type(value) == "string" or check.types.number[2](value) end
  ),
}
local FACTOR = check.schema("input:input! from:number to:number curve:curve", TYPES, "score.")

local function read_choice(given)
  local name = "behaviour.utility"
  local node, choice = options.entry("utility", given, "score:any! weight:distance", 1)
  local factors = type(choice.score) == "table" and choice.score[1] and choice.score or { choice.score }
  check.that(name, "score", factors, #factors <= MOST_FACTORS, "at most " .. MOST_FACTORS .. " factors", 1)
  for i = 1, #factors do
    choice[i] = check.read(name, type(factors[i]) == "table" and factors[i] or { input = factors[i] }, FACTOR, 1)
    if (choice[i].from or 0) == (choice[i].to or 1) then check.fail(name, "'from' and 'to' must differ", 1) end
  end
  if choice.name then
    node = tree.node(compose.named(choice.name, given[1])) --[[@as table]]
  end
  choice.score, choice.name = nil, nil
  return node, choice
end

---@class prowl.Factor
---@field input string|number|fun(npc: prowl.Npc): number
---@field from? number the input at the start of the curve
---@field to? number the input at its end
---@field curve? prowl.Curve

---@class prowl.UtilityChoice
---@field [1] prowl.Behaviour
---@field score string|number|function|prowl.Factor|prowl.Factor[] several are multiplied
---@field weight? number

---Runs, for ever, the choice with the highest score that does not fail.
---@param list { [integer]: prowl.UtilityChoice, inertia: number?, period: number? }
---@return prowl.Behaviour
function utility.utility(list)
  local node, entries = options.list("utility", list, "inertia:distance period:seconds")
  node.choices = {}
  for i, entry in ipairs(entries) do
    node[i], node.choices[i] = read_choice(entry)
  end
  return tree.new(Utility, node)
end

return utility
