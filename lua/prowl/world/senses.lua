-- What NPCs know, for behaviours. The core's perception keeps it, and gives no hidden hostile's true position.
local core = require "prowl.core"
local space = require "prowl.world.space"

local senses = {}

---Which news counts, besides an NPC's own: none of its team's, what the team is sure of, or all.
senses.OWN, senses.SURE, senses.ANY = 0, 1, 2

---By number, and the numbers by name.
senses.STAGES = { "unaware", "suspicious", "searching", "alert", unaware = 1, suspicious = 2, searching = 3, alert = 4 }

local STAGES, EVENTS = senses.STAGES, { "spotted", "lost", "heard", "awareness" }
local woken, results = {}, {}

---@param world prowl.World
---@param saved? string|number[]
---@return userdata? perception nil if what was saved is damaged
function senses.new_perception(world, saved)
  return core.perception.new(world.crowd, world.fog, world.notice, world.calm, world.forget, world.threads, saved)
end

---Tells the perception where the world's focus is now.
---@param world prowl.World
function senses.keep_focus(world)
  local focus = world.focus
  if not focus then
    world.perception:set_focus(math.huge, 0, 0, 0)
    return
  end
  local npc = world.by_id[focus.id]
  if npc then space.set(focus, npc.agent:position()) end
  world.perception:set_focus(focus.radius, focus[1], focus[2], focus[3])
end

---Makes room for an event from each NPC, or an army's first sightings would set off the collector in that update.
---@param world prowl.World
function senses.make_room(world)
  local queue = world.events
  for at = math.min(#queue, #results) + 1, 5 * #world.npcs do
    queue[at], results[at] = queue[at] == nil and 0 or queue[at], results[at] or 0
  end
end

---Wakes the NPCs that the perception's last update, noise or report concerns, and posts those of its events that
---anything may be listening for.
---@param world prowl.World
function senses.deliver(world)
  local npcs, wakes = world.npcs, world.wakes
  local on, all = world.handlers, world.has_signals or world.loading
  local squads = all or world.squad_list[1]
  local woken_count, count = world.perception:results(
    world.now,
    woken,
    results,
    all or on.spotted,
    squads or on.lost,
    all or on.heard,
    squads or on.awareness
  )
  for i = 1, woken_count do
    local task = npcs[woken[i]].task
    if task and not task.node.is_deaf then wakes[woken[i]] = 0 end
  end
  for at = 1, count, 5 do
    local event, npc, other = EVENTS[results[at]], npcs[results[at + 1]], npcs[results[at + 2]]
    if event == "awareness" then
      world:post(event, npc, other, STAGES[results[at + 3]], STAGES[results[at + 4]])
    else
      world:post(event, npc, other)
    end
  end
end

---What is known of one hostile. Every question fills the same table, so copy what must outlast the next.
---@class prowl.News
---@field subject prowl.Npc
---@field visible boolean
---@field point number[]
---@field sensed_at number
---@field seen_at number -math.huge for never
---@field reported_at number when the NPC was last told of it
---@field was_shunned boolean
---@field facing_x number
---@field facing_y number
local news = setmetatable({}, { __mode = "v" }) -- so that it does not keep the last world alive
local point = {}
news.point = point

local function fill(npc, subject, visible, x, y, z, sensed_at, seen_at, reported_at, was_shunned, facing_x, facing_y)
  if not subject then return nil end
  point[1], point[2], point[3] = x, y, z
  news.subject, news.visible, news.was_shunned = npc.world.npcs[subject], visible, was_shunned
  news.sensed_at, news.seen_at, news.reported_at = sensed_at, seen_at, reported_at
  news.facing_x, news.facing_y = facing_x, facing_y
  return news
end

---@param npc prowl.Npc
---@param slot integer the hostile's
---@param scope integer
---@return prowl.News?
function senses.news(npc, slot, scope) return fill(npc, npc.world.perception:news(npc.slot, scope, slot)) end

---The nearest hostile that the NPC sees, or else that its team sees, or else the one with the freshest news.
---@param npc prowl.Npc
---@param scope integer
---@return prowl.News?
function senses.target(npc, scope) return fill(npc, npc.world.perception:target(npc.slot, scope)) end

---The same among those that are in sight, and that it has not given up on.
---@param npc prowl.Npc
---@return prowl.News?
function senses.prey(npc) return fill(npc, npc.world.perception:prey(npc.slot)) end

---@param of prowl.News
---@return number heading when it was last seen
function senses.heading(of) return core.math.heading(of.facing_x, of.facing_y) end

---@param npc prowl.Npc
---@param other prowl.Npc
---@param level? number
---@return boolean
function senses.is_aware(npc, other, level)
  return not level or select(2, npc.world.perception:awareness(npc.slot, other.slot)) >= level
end

---The rest of a reaction that has nothing to react to. The NPC is woken when there is news.
---@param npc prowl.Npc
---@param range? number beyond which its team's news is of no interest
---@return number seconds
function senses.rest(npc, range)
  npc.world.perception:await_news(npc.slot, range or math.huge)
  return math.huge
end

return senses
