-- Roles and attack tokens. What is taken is counted from the members' own records, so no total can go wrong.
local arguments = require "prowl.world.arguments"
local check = require "prowl.check"
local members = require "prowl.squad.members"
local values = require "prowl.squad.values"

---@class prowl.Npc
local Npc = {}
local claims = { Npc = Npc }

local MOST_CLAIMED = 32
local PATIENCE = 1.1 -- the seconds for which one who asked for a token is taken to be waiting still

local function holds(npc, role)
  local member = npc.member
  if role == "leader" then return member.squad.leader == npc end
  return member.claimed[role] or (member.holds[role] or 0) > 0
end

---Whether the NPC holds a role or may take it. Outside a squad it may take any.
---@param npc prowl.Npc
---@param role string
---@return boolean
function claims.is_open(npc, role)
  if not npc.member or holds(npc, role) then return true end
  local squad = npc.member.squad
  local left = role == "leader" and 0 or squad.roles[role] or 1
  for i = 1, #squad do
    if holds(squad[i], role) then left = left - 1 end
  end
  return left > 0
end

---Takes a role until it is released, or the NPC leaves its squad.
---@param role string
---@return boolean has_it
function Npc:claim(role)
  arguments.live("npc:claim", self)
  if not claims.is_open(self, values.name("npc:claim", "role", role)) then return false end
  local claimed = self.member and self.member.claimed
  if claimed and not claimed[role] then
    if values.count(claimed) >= MOST_CLAIMED then
      check.fail("npc:claim", ("an NPC may hold at most %d roles; release some"):format(MOST_CLAIMED))
    end
    claimed[role] = true
  end
  return true
end

---@param role string
function Npc:release(role)
  arguments.live("npc:release", self)
  values.name("npc:release", "role", role)
  if not (self.member and self.member.claimed[role]) then return end
  self.member.claimed[role] = nil
  members.wake(self.member.squad)
end

---Who holds a role: this NPC if it does, or else the first of its squad who does.
---@param role string
---@return prowl.Id?
function Npc:holder(role)
  arguments.live("npc:holder", self)
  values.name("npc:holder", "role", role)
  if not self.member then return nil end
  if holds(self, role) then return self.identity end
  for _, other in ipairs(self.member.squad) do
    if holds(other, role) then return other.identity end
  end
  return nil
end

---How many others have a token for a hostile, and how many have been waiting for one since before `since`.
---@param npc prowl.Npc a member
---@param key string the hostile's
---@param since number
---@param enough number of both together, at which to stop counting
---@return integer engaged, integer waiting
function claims.count_tokens(npc, key, since, enough)
  local squad, now, engaged, waiting = npc.member.squad, npc.world.now, 0, 0
  for i = 1, #squad do
    local other = squad[i] ~= npc and squad[i].member
    if other and other.engages == key then
      engaged = engaged + 1
    elseif other and other.wants == key and other.wants_since < since and now - other.asked_at <= PATIENCE then
      waiting = waiting + 1
    end
    if engaged + waiting >= enough then break end
  end
  return engaged, waiting
end

---Takes a token for a hostile, or else a place in the queue for one.
---@param npc prowl.Npc a member
---@param key string the hostile's
---@return boolean has_it
function claims.take_token(npc, key)
  local member, now = npc.member, npc.world.now
  if member.wants ~= key or now - member.asked_at > PATIENCE then member.wants_since = now end
  local engaged, waiting = claims.count_tokens(npc, key, member.wants_since, member.squad.tokens)
  local is_free = engaged + waiting < member.squad.tokens
  member.engages, member.wants, member.asked_at = is_free and key, not is_free and key, now
  return is_free
end

return claims
