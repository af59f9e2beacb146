-- Squads: who is in them, who leads, and their blackboards. Games and mods know a squad only by its name.
local arguments = require "prowl.world.arguments"
local brain = require "prowl.world.brain"
local check = require "prowl.check"
local settings = require "prowl.world.settings"
local systems = require "prowl.world.systems"
local values = require "prowl.squad.values"

---@class prowl.World
local World = {}
---@class prowl.Npc
local Npc = {}
local members = { World = World, Npc = Npc }

local live = arguments.live
local MOST_KEYS_FROM_A_MOD = 64

---@class prowl.SquadOptions
---@field news? "team"|"sight"|"shout"|"radio" how members learn what others have sensed
---@field range? number how far news and messages carry
---@field delay? number the seconds that they take
---@field roles? table<string, integer> how many may hold each; 1 for any other
---@field tokens? integer how many may engage one hostile at once
---@field leader? prowl.Npc

---@param name string
---@return table squad its members are its array part, in the order they joined
function members.new_squad(name)
  local squad = { name = name, news = "team", range = false, delay = false, roles = {}, tokens = 2, leader = false }
  squad.board, squad.outbox, squad.posted, squad.poll_at, squad.search, squad.is_mods = {}, {}, 0, 0, false, false
  squad.lead = -1 -- the time of the latest news from which a search has started
  return squad
end

---What an NPC has as a member. Leaving drops the record, and with it every claim.
---@param squad table
---@return table member
function members.new_member(squad)
  local member = { squad = squad, holds = {}, claimed = {}, tell_at = -1, subject = false }
  member.engages, member.wants, member.wants_since, member.asked_at = false, false, 0, 0
  return member
end

local function need_squad(world, name)
  if not world.squads[name] then
    world.squads[name] = members.new_squad(name)
    world.squad_list[#world.squad_list + 1] = world.squads[name]
  end
  return world.squads[name]
end

local function known_squad(caller, world, name)
  local squad = world.squads[check.value(caller, "name", name, "text", 1)]
  if not squad then check.fail(caller, ("there is no squad '%.64s'; make it with world:set_squad"):format(name), 1) end
  return squad
end

-- One who is silenced, or whose squad carries its own news, is cut off from the team's.
-- `npc.shared` then says whether it shared before.
local function settle_sharing(npc)
  local is_apart = npc.silenced or npc.member and npc.member.squad.news ~= "team"
  if is_apart and not npc.shared then
    npc.shared = select(10, npc.world.perception:settings(npc.slot)) and "yes" or "no"
    settings.change(npc, { shares = false })
  elseif npc.shared and not is_apart then
    settings.change(npc, { shares = npc.shared == "yes" })
    npc.shared = false
  end
end

---@param squad table
function members.wake(squad)
  for i = 1, #squad do
    brain.wake(squad[i])
  end
end

local function remove_from(list, item)
  for i = #list, 1, -1 do
    if list[i] == item then table.remove(list, i) end
  end
end

local function drop_squad(world, squad)
  world.squads[squad.name] = nil
  remove_from(world.squad_list, squad)
end

---@param world prowl.World
---@param npc prowl.Npc
local function leave(world, npc)
  local squad = npc.member and npc.member.squad
  if not squad then return end
  members.wake(squad)
  remove_from(squad, npc)
  npc.member = false
  if squad.leader == npc then squad.leader = squad[1] or false end
  if squad.is_mods and not squad[1] then drop_squad(world, squad) end
end

local function enlist(npc, squad)
  if (npc.member and npc.member.squad or nil) == squad then return end
  leave(npc.world, npc)
  if squad then
    npc.member, squad[#squad + 1], squad.leader = members.new_member(squad), npc, squad.leader or npc
    squad.poll_at = 0
    brain.wake(npc)
  end
  settle_sharing(npc)
end

---Applies the options `squad` and `silenced` of world:spawn or npc:set.
---@param npc prowl.Npc
---@param given table
function members.change(npc, given)
  if npc.shared and given.shares ~= nil then
    npc.shared = given.shares and "yes" or "no"
    settings.change(npc, { shares = false })
  end
  if given.squad ~= nil then enlist(npc, given.squad and need_squad(npc.world, given.squad) or nil) end
  if given.silenced == nil then return end
  npc.silenced = given.silenced
  if npc.member then npc.member.squad.poll_at = 0 end
  settle_sharing(npc)
end

local function read_roles(given)
  if type(given) ~= "table" then return nil end
  local roles = {}
  for role, limit in next, given do
    roles[role] = values.types.name[2](role) and values.types.limit[2](limit)
    if not roles[role] then return nil end
  end
  return roles
end

local OPTIONS = check.schema(
  "news:team|sight|shout|radio range:range delay:distance roles:roles tokens:limit leader:any",
  { limit = values.types.limit, roles = { "a table such as { lookout = 2 }", read_roles } }
)

---Makes a squad, or changes the options that are given.
---@param name string
---@param options? prowl.SquadOptions
function World:set_squad(name, options)
  arguments.world("world:set_squad", self)
  values.name("world:set_squad", "name", name)
  local given = check.read("world:set_squad", options, OPTIONS)
  if given.leader ~= nil then arguments.npc("world:set_squad", "leader", self, given.leader) end
  local squad = need_squad(self, name)
  if given.leader then enlist(given.leader, squad) end
  for key, value in next, given do
    squad[key] = value
  end
  squad.is_mods, squad.poll_at = false, 0
  for _, npc in ipairs(squad) do
    settle_sharing(npc)
  end
  members.wake(squad)
end

---Its members stay in the world.
---@param name string
function World:remove_squad(name)
  arguments.world("world:remove_squad", self)
  local squad = known_squad("world:remove_squad", self, name)
  squad.is_mods = false
  while squad[1] do
    enlist(squad[#squad], nil)
  end
  drop_squad(self, squad)
end

---@param name string
---@param list? prowl.Npc[] a table to fill
---@return prowl.Npc[]? members nil if there is no such squad
---@return prowl.Npc? leader
function World:squad(name, list)
  arguments.world("world:squad", self)
  local squad = self.squads[check.value("world:squad", "name", name, "text")]
  list = values.list("world:squad", list)
  if not squad then return nil end
  for i, npc in ipairs(squad) do
    list[i] = npc
  end
  return list, squad.leader or nil
end

---@param ... nil
---@return string? name
---@return prowl.Id? leader
---@return integer? count of members
function Npc:squad(...)
  live("npc:squad", self, ...)
  local squad = self.member and self.member.squad
  if not squad then return nil end
  return squad.name, squad.leader.identity, #squad
end

---For a mod whose game has made no squads: it joins its team's squad of that name, or with nil leaves it.
---@param name? string
---@return boolean has_changed false if the game has put it in a squad
function Npc:join(name)
  local world = live("npc:join", self)
  name = name ~= nil and ("%d:%s"):format(self.team, values.name("npc:join", "name", name)) or nil
  if self.member and not self.member.squad.is_mods then return false end
  if name and not world.squads[name] then need_squad(world, name).is_mods = true end
  enlist(self, name and world.squads[name])
  return true
end

local function write(squad, key, value)
  if squad.board[key] ~= value then members.wake(squad) end
  squad.board[key] = value
end

---@param name string the squad's
---@param key string
---@return any
function World:board(name, key)
  arguments.world("world:board", self)
  return known_squad("world:board", self, name).board[values.name("world:board", "key", key)]
end

---@param name string the squad's
---@param key string
---@param value any plain data, which is copied
function World:set_board(name, key, value)
  local caller = "world:set_board"
  arguments.world(caller, self)
  write(known_squad(caller, self, name), values.name(caller, "key", key), values.keep(caller, value))
end

---@param key string
---@return any value nil outside a squad
function Npc:board(key)
  live("npc:board", self)
  values.name("npc:board", "key", key)
  if not self.member then return nil end
  return self.member.squad.board[key]
end

---@param key string
---@param value any plain data, which is copied
function Npc:set_board(key, value)
  local caller = "npc:set_board"
  live(caller, self)
  values.name(caller, "key", key)
  local squad = self.member and self.member.squad
  if not squad then check.fail(caller, "this NPC is in no squad; spawn it with 'squad', or call npc:join") end
  if self.mod and value ~= nil and squad.board[key] == nil and values.count(squad.board) >= MOST_KEYS_FROM_A_MOD then
    check.fail(caller, ("a mod may fill at most %d keys; set some to nil"):format(MOST_KEYS_FROM_A_MOD))
  end
  write(squad, key, values.keep(caller, value, self.mod))
end

---Drops the members whose agents the game has removed, so that they cannot stop the world's update.
---@param world prowl.World
---@param squad table
function members.drop_bodiless(world, squad)
  for i = #squad, 1, -1 do
    if world.crowd:get(squad[i].identity) ~= squad[i].agent then leave(world, squad[i]) end
  end
end

members.known_squad = known_squad

systems.register { name = "squads", remove = leave }

return members
