-- The section of a save that holds the squads. What a running behaviour has claimed, it claims again as it is restored.
local members = require "prowl.squad.members"
local news = require "prowl.squad.news"
local plain = require "prowl.world.plain"
local search_map = require "prowl.squad.search_map"
local sections = require "prowl.world.sections"
local space = require "prowl.world.space"

local need, conform = sections.need, sections.conform

local SQUAD = { name = "", news = "", roles = {}, tokens = 0, posted = 0, poll_at = 0, lead = 0, is_mods = false }
local MEMBER = { claimed = {}, tell_at = 0, wants_since = 0, asked_at = 0 }
local WAYS = { team = true, sight = true, shout = true, radio = true }
local NOTHING = { apart = {} }
local AS_SET_UP = { apart = {} } -- version 1 had no squads, so those that the game has made stay

local function copy_fields(into, from, template)
  for field in next, template do
    into[field] = from[field]
  end
  return into
end

local function save(world)
  local saved, user_data = { apart = {} }, {}
  for _, npc in ipairs(world.npcs) do
    if npc.shared and not npc.removed then
      saved.apart[#saved.apart + 1] = { id = npc.identity, shared = npc.shared, silenced = npc.silenced }
    end
  end
  for i, squad in ipairs(world.squad_list) do
    local entry = copy_fields({ range = squad.range, delay = squad.delay }, squad, SQUAD)
    entry.leader, entry.search = squad.leader and squad.leader.identity, search_map.save(world, squad.search)
    for j, npc in ipairs(squad) do
      local member = npc.member
      entry[j] = copy_fields({ id = npc.identity, subject = member.subject, wants = member.wants }, member, MEMBER)
    end
    saved[i], user_data[i] = entry, { board = squad.board, outbox = {} }
    for at = 1, squad.posted do
      user_data[i].outbox[at] = squad.outbox[at]
    end
  end
  if not (saved[1] or saved.apart[1]) then return nil end
  saved.user_data = plain.encode(user_data)
  return saved
end

local function verify_squad(entry, own, ids, enlisted)
  conform(entry, SQUAD, "squad")
  conform(own, { board = {}, outbox = {} }, "squad")
  need(WAYS[entry.news] and entry.posted == #own.outbox and entry.posted % news.MESSAGE_SIZE == 0, "squad")
  need(not entry.range or type(entry.range) == "number" and entry.range >= 0, "range")
  need(space.is_finite(entry.lead), "squad")
  need(not entry.delay or space.is_finite(entry.delay), "delay")
  for _, limit in next, entry.roles do
    need(type(limit) == "number", "role")
  end
  for at = 0, entry.posted - 1, news.MESSAGE_SIZE do
    local due, sender, name = own.outbox[at + 1], own.outbox[at + 2], own.outbox[at + 3]
    need(type(due) == "number" and sender ~= nil and type(name) == "string", "message")
  end
  local is_led = not (entry[1] or entry.leader)
  for _, member in ipairs(entry) do
    conform(member, MEMBER, "squad")
    need(ids[member.id or false] and not enlisted[member.id], "squad")
    enlisted[member.id], is_led = true, is_led or member.id == entry.leader
  end
  need(is_led, "leader")
end

local function verify(world, saved, ids)
  if not saved or saved == AS_SET_UP then return nil end
  conform(saved, { apart = {}, user_data = "" }, "squads")
  local user_data, enlisted, names = plain.decode(saved.user_data), {}, {}
  need(user_data, "squads") ---@cast user_data -nil
  for i, entry in ipairs(saved) do
    verify_squad(entry, user_data[i], ids, enlisted)
    need(not names[entry.name], "squad")
    names[entry.name], user_data[i].search = true, search_map.verify(world, entry.search)
  end
  for _, entry in ipairs(saved.apart) do
    conform(entry, { shared = "", silenced = false }, "squads")
    need(ids[entry.id or false], "squads")
  end
  return user_data
end

local function make_again(world, squads)
  for _, old in ipairs(squads) do
    local options =
      { news = old.news, range = old.range or nil, delay = old.delay or nil, roles = old.roles, tokens = old.tokens }
    options.leader = old.leader and not old.leader.removed and old.leader or nil
    if not old.is_mods then world:set_squad(old.name, options) end
    for _, npc in ipairs(old) do
      if not (npc.removed or old.is_mods) then members.change(npc, { squad = old.name }) end
    end
  end
end

-- Every NPC has been packed, which takes it out of its squad.
local function restore(world, saved, user_data)
  local before = world.squad_list
  saved = saved or NOTHING
  world.squads, world.squad_list = {}, {}
  if saved == AS_SET_UP then make_again(world, before) end
  for _, entry in ipairs(saved.apart) do
    local npc = world.by_id[entry.id]
    npc.shared, npc.silenced = entry.shared, entry.silenced
  end
  for i, entry in ipairs(saved) do
    local squad = copy_fields(members.new_squad(entry.name), entry, SQUAD)
    squad.range, squad.delay, squad.leader =
      entry.range or false, entry.delay or false, world.by_id[entry.leader] or false
    squad.board, squad.outbox, squad.search = user_data[i].board, user_data[i].outbox, user_data[i].search
    if squad.search then world.perception:accept_map(squad.search.map) end
    for j, member in ipairs(entry) do
      squad[j] = world.by_id[member.id]
      squad[j].member = copy_fields(members.new_member(squad), member, MEMBER)
      squad[j].member.subject, squad[j].member.wants = member.subject or false, member.wants or false
    end
    world.squads[squad.name], world.squad_list[i] = squad, squad
  end
end

local function from_v1() return AS_SET_UP end

sections.register { name = "squads", save = save, check = verify, restore = restore, from_v1 = from_v1 }
