-- Runs busted in whichever interpreter runs this file.
require "busted.runner" { standalone = false }
