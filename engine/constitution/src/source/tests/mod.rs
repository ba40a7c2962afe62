mod formats;
mod mistakes;
