-- Runs busted in whichever interpreter runs this file.
if warn then warn "@on" end -- shows a finalizer that fails, and so the cause of the leak that follows
require "busted.runner" { standalone = false }
