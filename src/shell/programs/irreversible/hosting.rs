//! Commands that delete an application, a site or their data at a hosting platform.

use crate::shell::pattern::Pattern;

#[rustfmt::skip]
pub const PLATFORMS: &[Pattern] = &[
    Pattern::of(&["fly", "flyctl"]).operands(&[&["destroy"]]).example("fly destroy shop"),
    Pattern::of(&["fly", "flyctl"])
        .operands(&[&["apps", "app", "volumes", "volume", "vol", "machine", "machines", "m",
            "redis", "storage", "mpg"], &["destroy", "delete", "remove", "rm"]])
        .example("fly apps destroy shop"),
    Pattern::of(&["heroku"])
        .operands(&[&["apps:destroy", "apps:delete", "destroy", "addons:destroy", "addons:remove",
            "spaces:destroy"]])
        .example("heroku apps:destroy shop"),
    Pattern::of(&["dokku"]).operands(&[&["*:destroy"]]).example("dokku postgres:destroy shop"),
    Pattern::of(&["vercel", "vc"]).operands(&[&["remove", "rm"]])
        .example("vercel remove shop --yes"),
    Pattern::of(&["vercel", "vc"])
        .operands(&[&["project", "projects", "domains", "domain", "dns"], &["remove", "rm"]])
        .example("vercel project rm shop"),
    Pattern::of(&["netlify", "ntl"]).operands(&[&["sites:delete"]])
        .example("netlify sites:delete 7"),
    Pattern::of(&["railway"]).operands(&[&["delete", "down"]]).example("railway down -y"),
    Pattern::of(&["railway"])
        .operands(&[&["project", "service", "volume", "environment"], &["delete", "remove", "rm"]])
        .example("railway volume delete"),
    Pattern::of(&["render", "koyeb"])
        .operands(&[&["services", "service", "apps", "app", "databases", "database", "volumes"],
            &["delete"]])
        .example("koyeb apps delete shop"),
    Pattern::of(&["firebase"])
        .operands(&[&["hosting:disable", "hosting:sites:delete", "functions:delete",
            "apphosting:backends:delete"]])
        .example("firebase hosting:disable"),
    Pattern::of(&["supabase", "neonctl", "neon"]).operands(&[&["projects", "project"], &["delete"]])
        .example("supabase projects delete shop"),
    Pattern::of(&["supabase"]).operands(&[&["branches", "functions"], &["delete"]])
        .example("supabase functions delete checkout"),
    Pattern::of(&["wrangler"]).operands(&[&["delete"]]).example("npx wrangler delete --name shop"),
    Pattern::of(&["wrangler"])
        .operands(&[&["d1", "queues", "vectorize", "hyperdrive", "kv:namespace"], &["delete",
            "purge"]])
        .example("npx wrangler d1 delete shop"),
    Pattern::of(&["wrangler"])
        .operands(&[&["r2", "kv", "pages"], &["bucket", "namespace", "bulk", "project"],
            &["delete"]])
        .unless(&["--local"])
        .example("wrangler r2 bucket delete assets"),
    Pattern::of(&["kamal"]).operands(&[&["remove"]]).example("kamal remove -y"),
    Pattern::of(&["kamal"]).operands(&[&["accessory"], &["remove"]])
        .example("kamal accessory remove db"),
    Pattern::of(&["cf"]).operands(&[&["delete", "delete-service", "delete-space", "delete-org"]])
        .example("cf delete-service shop-db -f"),
    Pattern::of(&["platform", "upsun"]).operands(&[&["project:delete", "environment:delete"]])
        .example("upsun project:delete"),
    Pattern::of(&["modal"]).operands(&[&["volume", "environment"], &["delete"]])
        .example("modal volume delete weights"),
    Pattern::of(&["sanity"]).operands(&[&["dataset"], &["delete"]])
        .example("sanity dataset delete production"),
    Pattern::of(&["surge"]).operands(&[&["teardown"]]).example("surge teardown shop.example.com"),
];
