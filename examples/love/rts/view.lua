-- Draws the battle. An enemy is drawn only while its stalker is visible; a fort, being fixed, also under the fog.
local Battle = require "rts.battle"
local field = require "rts.field"
local hud = require "shared.hud"
local theme = require "shared.theme"

local view = { MINIMAP = { x = theme.width - 262, y = theme.height - 220, width = 240, height = 160 } }

local KINDS, MINIMAP = Battle.KINDS, view.MINIMAP
local ENDINGS = { won = { "Victory", "Every fort has fallen." }, lost = { "Defeat", "Your keep has fallen." } }
local SELECTED = theme.mix(theme.teal, theme.white, 0.55)
local SPRITE = 64

---A disc with a notch at its back, so that its heading shows.
---@return any image
local function soldier_sprite()
  local pixels = love.image.newImageData(SPRITE, SPRITE)
  pixels:mapPixel(function(column, row)
    local x, y = 2 * (column + 0.5) / SPRITE - 1, 2 * (row + 0.5) / SPRITE - 1
    local radius = math.sqrt(x * x + y * y)
    local shade = radius > 0.8 and 0.15 or x < 0.15 - math.abs(y) and 0.7 or 1
    return shade, shade, shade, radius < 0.97 and 1 or 0
  end)
  return love.graphics.newImage(pixels, { mipmaps = true })
end

local ground = field.paint()
local soldiers = love.graphics.newSpriteBatch(soldier_sprite(), 2 * Battle.ARMY, "stream")

---@param x number on the screen
---@param y number
---@return number? x, number? y the world point, if that is on the minimap
function view.on_minimap(x, y)
  local across, down = (x - MINIMAP.x) / MINIMAP.width, (y - MINIMAP.y) / MINIMAP.height
  if across < 0 or across > 1 or down < 0 or down > 1 then return nil, nil end
  return across * field.width, down * field.height
end

---@param kind table
---@param color number[]
---@param opacity number
---@param x number
---@param y number
local function draw_building(kind, color, opacity, x, y)
  local half = kind.radius
  theme.use(theme.ink, 0.35 * opacity)
  love.graphics.rectangle("fill", x - half + 4, y - half + 6, 2 * half, 2 * half, 4)
  theme.use(theme.mix(color, theme.panel, kind == KINDS.wall and 0.45 or 0.7), opacity)
  love.graphics.rectangle("fill", x - half, y - half, 2 * half, 2 * half, 4)
  theme.use(color, opacity)
  love.graphics.setLineWidth(2)
  love.graphics.rectangle("line", x - half + 1, y - half + 1, 2 * half - 2, 2 * half - 2, 4)
  if kind == KINDS.wall then return end
  love.graphics.circle("fill", x, y, 0.5 * half, kind == KINDS.tower and 24 or kind == KINDS.barracks and 3 or 4)
  for corner = 0, kind.cost and -1 or 3 do
    love.graphics.circle("fill", x + (corner % 2 * 1.6 - 0.8) * half, y + (corner < 2 and -0.8 or 0.8) * half, 13)
  end
end

---@param piece example.Piece
local function draw_health(piece)
  local half, x, y = piece.kind.radius, piece.body:position()
  theme.use(theme.ink)
  love.graphics.rectangle("fill", x - half, y - half - 18, 2 * half, 8)
  theme.use(theme.amber)
  love.graphics.rectangle("fill", x - half, y - half - 18, 2 * half * piece.health / piece.kind.health, 8)
end

---@param battle example.Battle
local function draw_pieces(battle)
  soldiers:clear()
  for _, piece in ipairs(battle.pieces) do
    local kind, x, y = piece.kind, piece.body:position()
    local is_seen = piece.team == Battle.US or piece.mark:is_visible(Battle.US)
    if not kind.speed then
      draw_building(kind, Battle.COLORS[piece.team], 1, x, y)
      if is_seen and piece.health < kind.health then draw_health(piece) end
    elseif is_seen then
      soldiers:setColor(piece.is_selected and SELECTED or Battle.COLORS[piece.team])
      soldiers:add(x, y, piece.body:heading(), 2.3 * kind.radius / SPRITE, nil, SPRITE / 2, SPRITE / 2)
    end
  end
  theme.use(theme.white)
  love.graphics.draw(soldiers)
end

---@param game example.Rts
function view.draw(game)
  game.camera:apply()
  theme.use(theme.white)
  love.graphics.draw(ground)
  draw_pieces(game.battle)
  game.battle.effects:draw()
  game.fog_view:draw()
  if game.plan then
    local x, y = game:site()
    local objection = game.battle:check_site(game.plan, x, y)
    draw_building(game.plan, objection and theme.coral or theme.amber, 0.7, x, y)
    love.graphics.circle("line", x, y, game.plan.range or 0)
    hud.text(objection or "", theme.large, theme.text, x - 150, y + game.plan.radius + 8, 300, "center")
  elseif game.box then
    local x, y = game.camera:to_world(love.mouse.getPosition())
    theme.use(theme.text, 0.12)
    love.graphics.rectangle("fill", x, y, game.box[1] - x, game.box[2] - y)
    theme.use(theme.text)
    love.graphics.rectangle("line", x, y, game.box[1] - x, game.box[2] - y)
  end
end

---@param game example.Rts
local function draw_minimap(game)
  local x, y, width, height = MINIMAP.x, MINIMAP.y, MINIMAP.width, MINIMAP.height
  hud.panel(x - 6, y - 6, width + 12, height + 12)
  game.fog_view:draw_minimap(x, y, width, height, { map = ground, friends = theme.teal, enemies = theme.coral })
  local scale, left, top = width / field.width, game.camera:to_world(0, 0)
  local right, bottom = game.camera:to_world(theme.width, theme.height)
  left, right = math.max(left, 0), math.min(right, field.width)
  top, bottom = math.max(top, 0), math.min(bottom, field.height)
  theme.use(theme.text, 0.8)
  love.graphics.rectangle("line", x + left * scale, y + top * scale, (right - left) * scale, (bottom - top) * scale)
  theme.use(theme.coral)
  for _, piece in ipairs(game.battle.pieces) do
    local fort_x, fort_y = piece.body:position()
    if piece.kind == KINDS.fort then love.graphics.circle("fill", x + fort_x * scale, y + fort_y * scale, 5, 4) end
  end
end

---@param game example.Rts
function view.draw_hud(game)
  local battle = game.battle
  hud.title("A thousand units", "Raze the three forts before their raids take your keep.")
  hud.figures {
    { "soldiers", battle.counts[KINDS.soldier], theme.teal },
    { "keep", math.max(math.ceil(100 * battle.keep.health / KINDS.keep.health), 0) .. "%" },
    { "gold", math.floor(battle.gold), theme.amber },
    { "forts", battle.counts[KINDS.fort], theme.coral },
    { "next raid", hud.clock(battle.next_raid) },
  }
  draw_minimap(game)
  hud.controls {
    { "Drag", "select" },
    { "Space", "all" },
    { "Right click", "march" },
    { "F", "formation: " .. game.formation },
    { "1", "tower " .. KINDS.tower.cost },
    { "2", "barracks " .. KINDS.barracks.cost },
    { "3", "wall " .. KINDS.wall.cost },
    { "WASD", "scroll" },
    { "Wheel", "zoom" },
    { "Esc", "menu" },
  }
  if game.outcome then hud.ending(game.outcome, unpack(ENDINGS[game.outcome])) end
end

return view
