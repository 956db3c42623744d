//! The least that any hook can cost: start, read the payload, exit.

fn main() {
    std::io::copy(&mut std::io::stdin(), &mut std::io::sink()).ok();
}
