-- How news and messages go from one member of a squad to another: by sight, shout or radio, after a delay.
-- Who gets them is settled when the delay is over, so one who is silenced or removed meanwhile tells nobody.
local arguments = require "prowl.world.arguments"
local check = require "prowl.check"
local history = require "prowl.squad.history"
local members = require "prowl.squad.members"
local senses = require "prowl.world.senses"
local space = require "prowl.world.space"
local systems = require "prowl.world.systems"
local values = require "prowl.squad.values"

---@class prowl.World
local World = {}
---@class prowl.Npc
local Npc = {}
local news = { World = World, Npc = Npc }

local DELAY_SECONDS = 0.5
local GAP_SECONDS = 0.1 -- the least between two rounds of telling
local FRESHER_SECONDS = 0.25 -- by which news must be fresher than the listener's to be worth telling
local SEARCHING = senses.STAGES.searching
local sender_head, listener_head, heads, known_of, known_at = {}, {}, {}, {}, {}

---The outbox is a flat list. Each message is when it is due, its sender's id, its name and its value.
news.MESSAGE_SIZE = 4
local SIZE, MOST_FROM_ONE = news.MESSAGE_SIZE, 8

local function head(npc, into)
  space.set(into, npc.agent:position())
  if into[3] then
    local up = 5 - npc.world.across
    into[up] = into[up] + select(2, npc.world.perception:heights(npc.slot, npc.agent:radius()))
  end
  return into
end

local function find_heads(squad)
  for i, npc in ipairs(squad) do
    heads[i] = head(npc, heads[i] or {})
  end
end

-- `mouth` and `ear` are the two heads.
local function reaches(squad, teller, listener, mouth, ear)
  local world, range = teller.world, squad.range or squad.news == "shout" and 2 * teller.range or math.huge
  if range < math.huge and space.distance(mouth, ear) > range then return false end
  if squad.news == "sight" then return world.perception:exposure(listener.slot, teller.slot) > 0 end
  return squad.news ~= "shout" or range == math.huge or world.zone:hear(ear, mouth, math.min(range, 1e14)) ~= nil
end

local function delay_of(squad) return squad.delay or squad.news == "team" and 0 or DELAY_SECONDS end

-- A member has news to tell from when it searches for a hostile, or is sure of one that it sees, until it forgets.
local function own_news(npc)
  local world, member = npc.world, npc.member
  local stage, _, slot = world.perception:awareness(npc.slot)
  local known = stage >= SEARCHING and slot > 0 and senses.news(npc, slot, senses.OWN)
  if known and (stage > SEARCHING or not known.visible) then
    member.subject = known.subject.identity
    return known
  end
  local subject = member.subject and world.by_id[member.subject]
  known = subject and senses.news(npc, subject.slot, senses.OWN)
  if not known then member.subject = false end
  return known
end

---Tells one NPC what another knows of a hostile.
---@param teller prowl.Npc
---@param listener prowl.Npc
---@param subject integer the hostile's slot
function news.tell(teller, listener, subject)
  local world, known = teller.world, senses.news(teller, subject, senses.SURE)
  if not known then return end
  local age, point = math.max(world.now - known.sensed_at, 0), known.point
  world.perception:inform(listener.slot, subject, SEARCHING, age, point[1], point[2], point[3])
  senses.deliver(world)
end

local function spread(squad, now)
  local beat, has_heads = math.max(delay_of(squad), DELAY_SECONDS), false
  squad.poll_at = math.huge
  for i = 1, #squad do
    local known = own_news(squad[i])
    known_of[i], known_at[i] = known and known.subject.slot or 0, known and known.sensed_at or -math.huge
  end
  for i = 1, #squad do
    local teller, subject = squad[i], known_of[i]
    local member = teller.member
    if subject == 0 or teller.silenced then
      member.tell_at = -1
    elseif member.tell_at < 0 then
      member.tell_at = now + delay_of(squad)
    end
    if member.tell_at >= 0 and now >= member.tell_at - 1e-9 then
      -- Repeats keep to one beat, so that a whole squad's are made in one round.
      member.tell_at = (math.floor(now / beat + 1e-6) + 1) * beat
      if not has_heads then find_heads(squad) end
      has_heads = true
      for j = 1, #squad do
        if known_at[j] < known_at[i] - FRESHER_SECONDS and reaches(squad, teller, squad[j], heads[i], heads[j]) then
          news.tell(teller, squad[j], subject)
          known_at[j] = known_at[i]
        end
      end
    end
    if member.tell_at >= 0 then squad.poll_at = math.min(squad.poll_at, math.max(member.tell_at, now + GAP_SECONDS)) end
  end
end

local function deliver(world, squad)
  local outbox, kept = squad.outbox, 0
  for at = 0, squad.posted - 1, SIZE do
    local sender = world.by_id[outbox[at + 2]]
    if outbox[at + 1] > world.now + 1e-9 then
      for i = 1, SIZE do
        outbox[kept + i] = outbox[at + i]
      end
      kept = kept + SIZE
    elseif sender and not sender.silenced and sender.member and sender.member.squad == squad then
      head(sender, sender_head)
      for _, npc in ipairs(squad) do
        if npc ~= sender and reaches(squad, sender, npc, sender_head, head(npc, listener_head)) then
          history.receive(npc, outbox[at + 3], outbox[at + 4], sender.identity)
        end
      end
    end
  end
  for i = kept + 1, squad.posted do
    outbox[i] = false
  end
  squad.posted = kept
end

local function update(world)
  local list, now = world.squad_list, world.now
  for i = #list, 1, -1 do
    local squad = list[i]
    local is_due = squad.news ~= "team" and now >= squad.poll_at - 1e-9
    if is_due or squad.posted > 0 then
      members.drop_bodiless(world, squad)
      deliver(world, squad)
    end
    if is_due then spread(squad, now) end
  end
end

---Checks the name of a message.
---@param caller string
---@param name any
function news.check_name(caller, name)
  local npcs = package.loaded["prowl.world.npc"]
  check.value(caller, "message", name, values.types.name, 1)
  local is_free = not (npcs.RESERVED[name] or npcs.RESERVED_FROM_MODS[name] or senses.STAGES[name])
  check.that(caller, "message", name, is_free, "a name that none of the world's events or stages has", 1)
end

---Sends the rest of its squad a message, which goes as news does.
---@param message string
---@param value? any plain data, which is copied
---@return boolean is_sent
---@return ("no_squad"|"silenced"|"busy")? reason
function Npc:send(message, value)
  local world = arguments.live("npc:send", self)
  news.check_name("npc:send", message)
  value = values.keep("npc:send", value == nil or value, self.mod)
  if not self.member or self.silenced then return false, self.member and "silenced" or "no_squad" end
  local squad, waiting = self.member.squad, 0
  local outbox, last = squad.outbox, squad.posted
  for at = 0, last - 1, SIZE do
    if outbox[at + 2] == self.identity and outbox[at + 3] == message then
      outbox[at + 4] = value
      return true
    end
    if outbox[at + 2] == self.identity then waiting = waiting + 1 end
  end
  if waiting >= MOST_FROM_ONE then return false, "busy" end
  outbox[last + 1], outbox[last + 2] = world.now + delay_of(squad), self.identity
  outbox[last + 3], outbox[last + 4], squad.posted = message, value, last + SIZE
  return true
end

---Hands a message at once to one NPC, or to every member of a squad.
---@param to prowl.Npc|string
---@param message string
---@param value? any plain data, which is copied
function World:send(to, message, value)
  arguments.world("world:send", self)
  news.check_name("world:send", message)
  value = values.keep("world:send", value == nil or value)
  if type(to) ~= "string" then
    arguments.npc("world:send", "to", self, to)
    history.receive(to, message, value)
    return
  end
  for _, npc in ipairs(members.known_squad("world:send", self, to)) do
    history.receive(npc, message, value)
  end
end

systems.register { name = "squad news", update = update }

return news
