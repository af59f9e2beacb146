-- What a position query can measure of a candidate. Each gets the NPC, the point, the test's anchor, and the test.
-- An anchor is a point, with the height of an `eye` there and the `heading` that it was last seen to have.
local influence = require "prowl.squad.influence"
local motion = require "prowl.behaviour.motion"
local space = require "prowl.world.space"
local work = require "prowl.world.work"

local measures = {}

local MAP_WORK = 40
local NEAR = 1.3 -- in radii of the query: a friend who stands this near the anchor counts for `angle`

-- The friends of the NPC that is asking, as points: first their reserved spots, then those who have none.
local friends, nearby, reserved, count = {}, {}, 0, 0

local function is_friend(npc, other)
  return other ~= npc
    and not other.removed
    and (other.team == npc.team or not npc.world.perception:hostile(npc.team, other.team))
end

---Finds the friends that matter to a query about a point, for `is_reserved` and the measures that are `social`.
---@param npc prowl.Npc
---@param around number[]
---@param reach number
---@param wants_bodies boolean
---@return integer count
function measures.find_friends(npc, around, reach, wants_bodies)
  local world = npc.world
  count = 0
  for _, other in ipairs(world.npcs) do
    if other.spot[1] and space.distance(other.spot, around) <= reach and is_friend(npc, other) then
      count, friends[count + 1] = count + 1, space.copy(friends[count + 1] or {}, other.spot)
    end
  end
  reserved = count
  if not wants_bodies then return count end
  for i, agent in ipairs(world.crowd:near(around, math.min(reach, 1e15), nearby)) do
    local other = world.owners[agent]
    if other and not other.spot[1] and count < reserved + 32 and is_friend(npc, other) then
      count, friends[count + 1] = count + 1, space.set(friends[count + 1] or {}, agent:position())
    end
    nearby[i] = false
  end
  return count
end

---@param point number[]
---@param apart number
---@return boolean
function measures.is_reserved(point, apart)
  for i = 1, reserved do
    if space.distance(friends[i], point) < apart then return true end
  end
  return false
end

---A measure is taken at once, unless it is `slow`. One that is `social` is taken again until the query ends.
---`of` is its default anchor. Its curve ends by default at `to`, or else at `radii` times the query's radius.
---@type table<string, table>
measures.by_name = {
  distance = { of = "self", radii = 2, take = function(_, point, anchor) return space.distance(anchor, point) end },
  walk = {
    of = "self",
    radii = 4,
    slow = true,
    take = function(npc, point)
      local path = motion.find_path(npc, point)
      return path and path:length()
    end,
  },
  sight = {
    of = "target",
    take = function(npc, point, at)
      return npc.world.perception:exposure_at(npc.slot, point[1], point[2], point[3], at.eye, at[1], at[2], at[3])
    end,
  },
  exposure = {
    of = "target",
    radii = 2,
    slow = true,
    take = function(npc, point, at)
      local path = motion.find_path(npc, point)
      return path and npc.world.perception:exposed_length(npc.slot, path, at.eye, at[1], at[2], at[3])
    end,
  },
  friends = {
    radii = 1,
    social = true,
    take = function(_, point, _, test)
      local least = math.huge
      for i = 1, test.reserved and reserved or count do
        least = math.min(least, space.distance(friends[i], point))
      end
      return least
    end,
  },
  angle = {
    of = "target",
    to = math.pi,
    social = true,
    take = function(npc, point, anchor, test, radius)
      local least, heading = math.pi, space.heading(npc.world, anchor, point)
      for i = 1, test.reserved and reserved or count do
        if i <= reserved or space.distance(friends[i], anchor) <= NEAR * radius then
          least = math.min(least, space.angle_between(heading, space.heading(npc.world, anchor, friends[i])))
        end
      end
      return least
    end,
  },
  behind = {
    of = "target",
    to = math.pi,
    take = function(npc, point, anchor)
      return anchor.heading and space.angle_between(anchor.heading, space.heading(npc.world, anchor, point)) or 0
    end,
  },
  peek = { take = function(_, point) return point.can_peek and 1 or 0 end },
  influence = {
    slow = true,
    take = function(npc, point, _, test)
      work.spend(npc.world, MAP_WORK)
      return influence.at(npc.world, npc.team, test.map, point)
    end,
  },
  search = {
    slow = true,
    take = function(npc, point)
      local search = npc.member and npc.member.squad.search
      work.spend(npc.world, MAP_WORK)
      return search and npc.world.perception:chance_on_map(search.map, false, point[1], point[2], point[3]) or 0
    end,
  },
}

return measures
