mod layouts;
mod properties;
