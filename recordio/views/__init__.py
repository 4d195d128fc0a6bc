"""Records and statistics laid out for people: tables, trees and drawings."""
