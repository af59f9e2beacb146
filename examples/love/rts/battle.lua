-- The rules of the battle, on a crowd and a fog with no world between: soldiers, buildings, fighting and raids.
local Effects = require "shared.effects"
local field = require "rts.field"
local motion = require "shared.motion"
local prowl = require "prowl"
local theme = require "shared.theme"

---@class example.Piece a soldier or a building
---@field kind table a row of Battle.KINDS
---@field team integer
---@field health number
---@field reload number seconds until its next turn
---@field body any an Agent or an Obstacle; either serves as a point
---@field mark any in the fog: ours are explorers, and theirs are stalkers
---@field target? example.Piece
---@field is_raider? boolean
---@field is_selected? boolean

---@class example.Battle
---@field zone prowl.Zone
---@field crowd prowl.Crowd
---@field fog prowl.Fog
---@field effects example.Effects
---@field pieces example.Piece[]
---@field counts table<table, integer> how many there are of each kind
---@field keep example.Piece
---@field gold number
---@field raids integer
---@field next_raid number in seconds
local Battle = { US = 1, THEM = 2, ARMY = 1000, COLORS = { theme.teal, theme.coral } }
Battle.__index = Battle

local US, THEM = Battle.US, Battle.THEM
local KINDS = {
  soldier = { team = US, radius = 6, health = 4, speed = 95, sight = 230, range = 110, damage = 1 },
  keep = { team = US, radius = 48, health = 600, sight = 360, range = 150, damage = 4 },
  tower = { team = US, radius = 20, health = 120, sight = 480, range = 210, damage = 12, cost = 60 },
  barracks = { team = US, radius = 34, health = 150, sight = 200, cost = 100 },
  wall = { team = US, radius = 16, health = 100, sight = 60, cost = 5 },
  raider = { team = THEM, radius = 6, health = 8, speed = 80, range = 85, damage = 1 },
  fort = { team = THEM, radius = 48, health = 500, range = 170, damage = 4 },
}
Battle.KINDS = KINDS

local TURN, ALERT = 0.7, 170 -- the seconds between a piece's turns, and how near an enemy draws it into a fight
local INCOME, GARRISON, RAID_PERIOD, RAID_GROWTH = 6, 160, 30, 12
local nearby = {}

---@param kind table
---@param x number
---@param y number
---@return table shape
local function footprint(kind, x, y)
  return { x = x - kind.radius, y = y - kind.radius, width = 2 * kind.radius, height = 2 * kind.radius }
end

---@param piece example.Piece
---@param other example.Piece
---@return number
local function gap(piece, other)
  local x, y = piece.body:position()
  local other_x, other_y = other.body:position()
  return motion.length(other_x - x, other_y - y) - other.kind.radius
end

---@return example.Battle
function Battle.new()
  local zone = field.zone()
  local battle = setmetatable({ zone = zone, pieces = {}, counts = {}, gold = 300, raids = 0 }, Battle)
  battle.crowd, battle.effects, battle.next_raid = prowl.crowd.new(zone), Effects.new(), RAID_PERIOD
  battle.fog = prowl.fog.new { zone = zone, cell_size = 12.5, fade = 0.4, color = { 0.02, 0.03, 0.09, 0.86 } }
  for _, crag in ipairs(field.crags()) do
    battle.fog:reveal(crag, US) -- landmarks, known from the start
  end
  battle.keep = assert(battle:add(KINDS.keep, field.keep[1], field.keep[2]))
  battle:add_ring(KINDS.soldier, Battle.ARMY, field.muster, 0)
  for _, place in ipairs(field.forts) do
    battle:add(KINDS.fort, place[1], place[2])
    battle:add_ring(KINDS.raider, GARRISON, place, 90)
    battle.fog:reveal({ x = place[1], y = place[2], radius = 110 }, US)
  end
  return battle
end

---@param kind table
---@param x number
---@param y number
---@return example.Piece? piece nil where there is no ground for a soldier
function Battle:add(kind, x, y)
  local piece = { kind = kind, team = kind.team, health = kind.health, reload = #self.pieces % 23 / 23 * TURN }
  local mark = { team = kind.team, radius = kind.sight or kind.radius }
  if kind.speed then
    piece.body = self.crowd:add { position = { x, y }, radius = kind.radius, speed = kind.speed, turn_rate = 9 }
    if not piece.body then return nil end
    piece.body.data, mark.agent = piece, piece.body
  else
    piece.body, mark.position = self.zone:add_obstacle(footprint(kind, x, y), { see_through = true }), { x, y }
  end
  piece.mark = kind.team == US and self.fog:add_explorer(mark) or self.fog:add_stalker(mark)
  self.counts[kind] = (self.counts[kind] or 0) + 1
  table.insert(self.pieces, piece)
  return piece
end

---Packs soldiers round a point, like the seeds of a sunflower.
---@param kind table
---@param count integer
---@param middle number[]
---@param inner number the radius to leave empty
---@return example.Piece[]
function Battle:add_ring(kind, count, middle, inner)
  local added = {}
  for i = 1, count do
    local reach, angle = math.sqrt(inner ^ 2 + 85 * i), 2.39996 * i
    added[#added + 1] = self:add(kind, middle[1] + reach * math.cos(angle), middle[2] + reach * math.sin(angle))
  end
  return added
end

---@param kind table
---@param x number
---@param y number
---@return string? objection
function Battle:check_site(kind, x, y)
  if self.gold < kind.cost then return "Not enough gold" end
  if self.fog:state_at(x, y, US) ~= "visible" then return "Out of sight" end
  if (self.zone:wall_distance(x, y) or 0) < kind.radius - 1 then return "No room" end
end

---Soldiers who stand on the site step aside, and those whose way it blocks find another.
---@param kind table
---@param x number
---@param y number
function Battle:build(kind, x, y)
  if self:check_site(kind, x, y) then return end
  self.gold = self.gold - kind.cost
  self:add(kind, x, y)
  self.effects:ring(x, y, 3 * kind.radius, theme.amber)
end

---Picks the nearest enemy soldier, and catches the eye of the others. Our soldiers are many, so they never look round
---for themselves.
---@param piece example.Piece
function Battle:look_round(piece)
  local nearest
  for _, agent in ipairs(self.crowd:near(piece.body, math.max(ALERT, piece.kind.range or 0), nearby)) do
    local other = agent.data
    if other.team ~= piece.team then
      nearest = nearest or other
      if not other.target or gap(other, piece) < gap(other, other.target) then other.target = piece end
    end
  end
  piece.target = nearest or piece.target
end

---@param piece example.Piece
---@param target example.Piece
function Battle:fight(piece, target)
  local kind, x, y = piece.kind, piece.body:position()
  local to_x, to_y = target.body:position()
  if gap(piece, target) <= kind.range and self.fog:line_of_sight(x, y, to_x, to_y) then
    target.health = target.health - kind.damage
    self.effects:tracer(x, y, to_x, to_y, piece.team == US and theme.text or theme.amber)
  elseif kind.speed and (piece.team == THEM or piece.body:state() ~= "moving") then -- our orders come first
    piece.body:move_to(target.kind.speed and { to_x, to_y } or target.body, { within = 0.7 * kind.range })
  end
end

---@param piece example.Piece
function Battle:take_turn(piece)
  local kind, target = piece.kind, piece.target
  if target and (target.health <= 0 or gap(piece, target) > 2 * ALERT) then piece.target = nil end
  if kind ~= KINDS.soldier then self:look_round(piece) end
  if piece.target and kind.damage then
    self:fight(piece, piece.target)
  elseif piece.is_raider and piece.body:state() ~= "moving" then
    piece.body:move_to(self.keep.body, { within = ALERT / 4 })
  elseif kind == KINDS.barracks and self.counts[KINDS.soldier] < Battle.ARMY then
    local x, y = piece.body:position()
    self:add(KINDS.soldier, x + self.counts[KINDS.soldier] % 7 * 8 - 24, y + kind.radius + 10)
  end
end

---Every fort that stands sends a party, larger each time.
function Battle:raid()
  self.raids, self.next_raid = self.raids + 1, RAID_PERIOD
  for i = 1, #self.pieces do
    if self.pieces[i].kind == KINDS.fort then
      local party = self:add_ring(KINDS.raider, RAID_GROWTH * self.raids, { self.pieces[i].body:position() }, 75)
      for _, raider in ipairs(party) do
        raider.is_raider = true
      end
    end
  end
end

function Battle:bury()
  local pieces = self.pieces
  for i = #pieces, 1, -1 do
    local piece = pieces[i]
    if piece.health <= 0 then
      local x, y = piece.body:position()
      self.effects:ring(x, y, 2.5 * piece.kind.radius, Battle.COLORS[piece.team])
      self.counts[piece.kind] = self.counts[piece.kind] - 1
      piece.mark:remove()
      piece.body:remove()
      pieces[i] = pieces[#pieces]
      pieces[#pieces] = nil
    end
  end
  for _, piece in ipairs(pieces) do
    if piece.target and piece.target.health <= 0 then piece.target = nil end
  end
end

---@param dt number
function Battle:update(dt)
  self.crowd:update(dt)
  self.fog:update(dt)
  self.gold, self.next_raid = self.gold + INCOME * dt, self.next_raid - dt
  if self.next_raid <= 0 then self:raid() end
  for _, piece in ipairs(self.pieces) do
    piece.reload = piece.reload - dt
    if piece.reload <= 0 then
      piece.reload = piece.reload + TURN
      self:take_turn(piece)
    end
  end
  self:bury()
end

---@return "won"|"lost"|nil
function Battle:outcome() return self.keep.health <= 0 and "lost" or self.counts[KINDS.fort] == 0 and "won" or nil end

return Battle
