<?php
// Changes the theme, and the posts with it.
require 'www/wp-load.php';

switch_theme('twentytwentythree');
foreach ([1, 103, 107, 115, 123] as $id) {
    wp_delete_post($id, true);
}
foreach (['Setting a saw', 'Oiling a bench'] as $n => $title) {
    wp_insert_post([
        'post_title' => $title,
        'post_content' => 'Take your time over it.',
        'post_status' => 'publish',
        'post_author' => 1,
        'post_date' => "2024-04-1$n 09:00:00",
    ]);
}
wp_update_post(['ID' => 105, 'post_date' => '2024-03-25 09:00:00']);
wp_set_post_categories(106, [get_cat_ID('Timber')]);
$wpdb->query("UPDATE wp_comments SET comment_approved = 1 WHERE comment_post_ID = 101");
wp_update_comment_count(101);
