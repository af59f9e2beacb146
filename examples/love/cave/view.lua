-- Draws the cave a chunk at a time, under a fog that grows and shrinks with the ground.
local Cave = require "cave.cave"
local Effects = require "shared.effects"
local figures = require "shared.figures"
local hud = require "shared.hud"
local rock = require "cave.rock"
local theme = require "shared.theme"

local view = { FOG = { theme.ink[1], theme.ink[2], theme.ink[3], 1 } }

local CONTROLS = {
  { "Drag", "mark rock to dig" },
  { "Shift", "unmark" },
  { "Right click", "tunnel there" },
  { "WASD", "scroll" },
  { "Space", "follow the crew" },
  { "R", "restart" },
  { "Esc", "menu" },
}
local TILE, CHUNK = Cave.TILE, Cave.CHUNK
local ROCK, FACE, FLOOR, MOSS = theme.rgb(0x5a64a0), theme.rgb(0x2c3058), theme.rgb(0x94705e), theme.rgb(0x3c8a7c)
local MAP = { x = theme.width - 176, y = theme.height - 216, side = 160, chunk = 16 }

---@param cave example.Cave
---@param column integer
---@param row integer
local function paint_tile(cave, column, row)
  local x, y, grain = column * TILE, row * TILE, love.math.noise(column * 3.7, row * 3.7)
  local is_solid = cave:is_solid(column, row)
  theme.use(theme.mix(is_solid and ROCK or rock.is_solid(column, row) and FLOOR or MOSS, theme.ink, 0.12 * grain))
  love.graphics.rectangle("fill", x, y, TILE, TILE)
  theme.use(is_solid and theme.white or theme.ink, is_solid and 0.07 or 0.12)
  love.graphics.circle("fill", x + 7 + grain * 370 % 18, y + 7 + grain * 910 % 14, is_solid and 6 or 2.5, 6)
  if is_solid and not cave:is_solid(column, row + 1) then
    theme.use(FACE)
    love.graphics.rectangle("fill", x, y + TILE - 9, TILE, 9)
  elseif not is_solid then
    theme.use(theme.ink, 0.22)
    if cave:is_solid(column, row - 1) then love.graphics.rectangle("fill", x, y, TILE, 6) end
    if cave:is_solid(column - 1, row) then love.graphics.rectangle("fill", x, y, 4, TILE) end
  end
  for gem = 0, is_solid and rock.has_gem(column, row) and 2 or -1 do
    theme.use(theme.mix(theme.violet, theme.white, 0.3 * gem))
    love.graphics.circle(
      "fill",
      x + 16 + 7 * math.cos(2.1 * gem + 9 * grain),
      y + 13 + 6 * math.sin(2.1 * gem + 9 * grain),
      6 - gem,
      4
    )
  end
end

---@param cave example.Cave
---@param chunk example.Chunk
---@return any canvas
local function paint_chunk(cave, chunk)
  local canvas = love.graphics.newCanvas(CHUNK * TILE, CHUNK * TILE)
  love.graphics.push "all"
  love.graphics.reset()
  love.graphics.setCanvas(canvas)
  love.graphics.translate(-chunk.column * TILE, -chunk.row * TILE)
  for i = 0, CHUNK * CHUNK - 1 do
    paint_tile(cave, chunk.column + i % CHUNK, chunk.row + math.floor(i / CHUNK))
  end
  love.graphics.pop()
  return canvas
end

---Rock past the fog's edge has never been seen, so it is left undrawn.
---@param game example.Digging
local function draw_ground(game)
  local left, top, right, bottom = game.fog:bounds()
  left, top = game.camera:to_screen(left + 2, top + 2)
  right, bottom = game.camera:to_screen(right - 2, bottom - 2)
  love.graphics.setScissor(left, top, right - left, bottom - top)
  for _, chunk in pairs(game.cave.chunks) do
    local x, y = game.camera:to_screen(chunk.column * TILE, chunk.row * TILE)
    if x > -CHUNK * TILE and x < theme.width and y > -CHUNK * TILE and y < theme.height then
      chunk.picture = chunk.picture or paint_chunk(game.cave, chunk)
      theme.use(theme.white)
      love.graphics.draw(chunk.picture, chunk.column * TILE, chunk.row * TILE)
    end
  end
  love.graphics.setScissor()
end

---@param game example.Digging
function view.draw(game)
  local crew = game.crew
  game.camera:apply()
  draw_ground(game)
  game.fog_view:draw()
  love.graphics.setLineWidth(1)
  for _, job in ipairs(crew.jobs) do
    theme.use(theme.amber, 0.14 + 0.6 * job.done)
    love.graphics.rectangle("fill", job.column * TILE + 2, job.row * TILE + 2, TILE - 4, TILE - 4, 4)
    theme.use(theme.amber, 0.6)
    love.graphics.rectangle("line", job.column * TILE + 2, job.row * TILE + 2, TILE - 4, TILE - 4, 4)
  end
  for worker in crew.world:each() do
    local x, y = worker:position()
    Effects.glow(x, y, 120, theme.amber, 0.09)
  end
  for worker in crew.world:each() do
    local job, x, y = worker.data.job, worker:position()
    local swing = worker:heading() + 0.7 + (job and job.done > 0 and math.sin(job.done * 19) - 0.5 or 0)
    theme.use(theme.text)
    love.graphics.setLineWidth(2)
    love.graphics.line(x, y, x + 17 * math.cos(swing), y + 17 * math.sin(swing))
    love.graphics.arc("line", "open", x, y, 17, swing - 0.35, swing + 0.35, 3)
    figures.person(worker, theme.teal, 1, 0.6)
  end
  crew.effects:draw()
  if game.box then
    local column, row = game:tile_at(love.mouse.getPosition())
    local width, height = math.abs(column - game.box[1]) + 1, math.abs(row - game.box[2]) + 1
    theme.use(theme.text)
    love.graphics.rectangle(
      "line",
      math.min(column, game.box[1]) * TILE,
      math.min(row, game.box[2]) * TILE,
      width * TILE,
      height * TILE
    )
  end
end

---The chunks that are in the zone, round the camera.
---@param game example.Digging
---@return integer count
local function draw_chunks(game)
  local count, scale = 0, MAP.chunk / CHUNK / TILE
  hud.panel(MAP.x, MAP.y, MAP.side, MAP.side)
  love.graphics.push "all"
  love.graphics.setScissor(MAP.x + 4, MAP.y + 4, MAP.side - 8, MAP.side - 8)
  love.graphics.translate(MAP.x + MAP.side / 2 - game.camera.x * scale, MAP.y + MAP.side / 2 - game.camera.y * scale)
  for key, chunk in pairs(game.cave.chunks) do
    count = count + 1
    theme.use(key == 0 and theme.muted or theme.line)
    love.graphics.rectangle(
      "fill",
      chunk.column * TILE * scale,
      chunk.row * TILE * scale,
      MAP.chunk - 1,
      MAP.chunk - 1,
      2
    )
  end
  theme.use(theme.teal)
  for worker in game.crew.world:each() do
    local x, y = worker:position()
    love.graphics.circle("fill", x * scale, y * scale, 2)
  end
  love.graphics.pop()
  return count
end

---@param game example.Digging
function view.draw_hud(game)
  hud.title("The endless cave", "Dig for gems, as far as you like.")
  hud.figures {
    { "gems", game.crew.gems, theme.violet },
    { "tiles dug", game.crew.tiles },
    { "chunks held", draw_chunks(game) },
  }
  hud.controls(CONTROLS)
end

return view
