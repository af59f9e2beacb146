---@meta

---@alias prowl.SightMode "circular"|"basic"|"accurate"
---@alias prowl.FogState "hidden"|"explored"|"visible"

---What a save does not hold.
---@class prowl.FogTies
---@field zone? prowl.Zone
---@field grid? prowl.Grid
---@field crowd? prowl.Crowd where explorers and stalkers find their agents, by id
---@field async? boolean
---@field threads? integer

---@class prowl.FogOptions
---@field zone? prowl.Zone
---@field grid? prowl.Grid
---@field width? integer in cells
---@field height? integer in cells
---@field cell_size? number
---@field margin? number how far a zone's fog reaches past the ground
---@field wall_depth? number how deep a zone's walls are lit
---@field origin? prowl.Point
---@field plane? "xy"|"xz"
---@field mode? prowl.SightMode
---@field async? boolean
---@field threads? integer
---@field fade? number seconds
---@field color? number[] red, green, blue and alpha, from 0 to 1

---@class prowl.FogSettings
---@field mode prowl.SightMode
---@field async boolean
---@field threads integer
---@field fade number
---@field color number[]
---@field dimensions integer
---@field plane "xy"|"xz" the axes of the ground

---@class prowl.ExplorerOptions
---@field id? prowl.Id
---@field position? prowl.Point
---@field agent? prowl.Agent
---@field team? integer
---@field radius? number
---@field angle? number the whole cone
---@field heading? number
---@field height? number of the eye above the ground
---@field mode? prowl.SightMode

---@class prowl.StalkerOptions
---@field id? prowl.Id
---@field position? prowl.Point
---@field agent? prowl.Agent
---@field team? integer
---@field radius? number
---@field height? number of its body, in 3D
---@field linger? number seconds

---@class prowl.PixelOptions
---@field team? integer
---@field floor? integer
---@field blur? integer|boolean in cells
---@field region? integer[] { column, row, columns, rows }, for only a part
---@field layout? "light"|"mask"|"overlay"

---What each team sees and has seen.
---@class prowl.Fog: userdata
local Fog = {}

---@param options prowl.ExplorerOptions
---@return prowl.Explorer
function Fog:add_explorer(options) end

---@param options prowl.StalkerOptions
---@return prowl.Stalker
function Fog:add_stalker(options) end

---@param id prowl.Id
---@return prowl.Explorer|prowl.Stalker|nil
function Fog:get(id) end

---Every explorer and stalker.
---@return fun(): prowl.Explorer|prowl.Stalker
function Fog:each() end

---@param dt number
function Fog:update(dt) end

---Waits until every update so far has taken effect.
function Fog:sync() end

---@return fun(): "revealed"|"concealed", prowl.Stalker, integer
function Fog:events() end

---Explorer, stalker, explorer, stalker... for every stalker that an explorer of another team sees.
---@param list? table a table to fill
---@return any[]
function Fog:sightings(list) end

---@param ... number|prowl.Point a point, then perhaps a team
---@return prowl.FogState
function Fog:state_at(...) end

---@param column integer
---@param row integer
---@param team? integer
---@param floor? integer
---@return prowl.FogState
function Fog:cell(column, row, team, floor) end

---@param ... number|prowl.Point two points
---@return boolean
function Fog:line_of_sight(...) end

---@param team? integer
---@param floor? integer all of them by default
---@return number
function Fog:explored_fraction(team, floor) end

---How many floors it has. Only the fog of a 3D zone has more than one.
---@return integer
function Fog:floors() end

---The floor of the ground under a point, counted from the lowest.
---@param ... number|prowl.Point a point
---@return integer
function Fog:floor_at(...) end

---The heights between which the ground belongs to a floor. The outermost are infinite.
---@param floor? integer
---@return number lowest, number highest
function Fog:floor_heights(floor) end

---Makes a 2D zone's obstacles and doors block in a fog that was not made from a zone.
---@param zone prowl.Zone
function Fog:set_zone(zone) end

---The work done so far: `follow`, `masks`, `stalkers` and `views`.
---@return table<string, { count: integer, seconds: number }>
function Fog:stats() end

---@return integer width, integer height
function Fog:size() end

---@return number
function Fog:cell_size() end

---On the ground's two axes.
---@return number min_x, number min_y, number max_x, number max_y
function Fog:bounds() end

---@return prowl.FogSettings
function Fog:settings() end

---@param ... number|prowl.Point a point
---@return integer? column
---@return integer|"outside" row
function Fog:to_cell(...) end

---The cell's centre.
---@param column integer
---@param row integer
---@param floor? integer
---@return number x, number y, number z z only in 3D
function Fog:to_world(column, row, floor) end

---@param column integer
---@param row integer
---@param floor? integer
---@return boolean
function Fog:is_opaque(column, row, floor) end

---@param column integer
---@param row integer
---@param on boolean
function Fog:set_opaque(column, row, on) end

---@param column integer
---@param row integer
---@param floor? integer
---@return number
function Fog:height(column, row, floor) end

---@param column integer
---@param row integer
---@param height number
function Fog:set_height(column, row, height) end

---Whether `with` sees what the explorers of `team` see.
---@param team integer
---@param with integer
---@param on boolean
function Fog:share(team, with, on) end

---@param team integer
---@param with integer
---@return boolean
function Fog:is_shared(team, with) end

---Marks a shape's cells as explored.
---@param shape prowl.Shape
---@param team? integer
function Fog:reveal(shape, team) end

---Hides every cell and forgets every sighting.
---@param team? integer
function Fog:reset(team) end

---@param options? prowl.PixelOptions
---@return string
function Fog:pixels(options) end

---@generic T
---@param image T a LÖVE ImageData or a Defold buffer
---@param options? prowl.PixelOptions
---@return T
function Fog:write_pixels(image, options) end

---@param options? { walls: boolean? }
---@return string
function Fog:encode(options) end

---Loads a save in place, or changes nothing. With `check` it only says whether that would work.
---@param bytes string
---@param options? { crowd: prowl.Crowd?, check: boolean? }
---@return true?, string?
function Fog:restore(bytes, options) end

---Something that sees.
---@class prowl.Explorer: userdata
---@field data any
local Explorer = {}

---@return prowl.Id
function Explorer:id() end

---@param ... number|prowl.Point a point
function Explorer:set_position(...) end

---@return number x, number y, number z z only in 3D
function Explorer:position() end

---@param options prowl.ExplorerOptions
function Explorer:set(options) end

---@return prowl.ExplorerOptions
function Explorer:settings() end

---@return integer
function Explorer:team() end

---@return number
function Explorer:radius() end

---@return number
function Explorer:angle() end

---@return number
function Explorer:heading() end

---@return number
function Explorer:height() end

---@return prowl.SightMode
function Explorer:mode() end

---False once its agent is removed.
---@return boolean
function Explorer:is_present() end

---@param ... number|prowl.Point|prowl.Stalker a point or a stalker
---@return boolean
function Explorer:can_see(...) end

---The stalkers of other teams that it sees, nearest first.
---@param list? table a table to fill
---@return prowl.Stalker[]
function Explorer:seen_stalkers(list) end

function Explorer:remove() end

---Something that is seen.
---@class prowl.Stalker: userdata
---@field data any
local Stalker = {}

---@return prowl.Id
function Stalker:id() end

---@param ... number|prowl.Point a point
function Stalker:set_position(...) end

---@return number x, number y, number z z only in 3D
function Stalker:position() end

---@param options prowl.StalkerOptions
function Stalker:set(options) end

---@return prowl.StalkerOptions
function Stalker:settings() end

---@return integer
function Stalker:team() end

---@return number
function Stalker:radius() end

---@return number
function Stalker:height() end

---@return number
function Stalker:linger() end

---False once its agent is removed.
---@return boolean
function Stalker:is_present() end

---@param team? integer
---@return boolean
function Stalker:is_visible(team) end

---@param team? integer
---@return number? x, number? y, number? z z only in 3D
function Stalker:last_seen(team) end

---@param team? integer
---@return number? seconds
function Stalker:last_seen_age(team) end

---Shows it to a team for a while, wherever it is.
---@param seconds number
---@param team? integer
function Stalker:reveal(seconds, team) end

function Stalker:remove() end
